package dev.layover.text;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.dhatim.fastexcel.Range;
import org.dhatim.fastexcel.StyleSetter;
import org.dhatim.fastexcel.VisibilityState;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.jspecify.annotations.Nullable;

/** Writes a workbook for people to read or fill in. Every text stays a text. */
public final class Spreadsheet {
  public static final int LONGEST_TEXT = 32_767;

  /** The name of the hidden sheet that has the drop-down lists. */
  public static final String LISTS = "Lists";

  private static final int LONGEST_NAME = 28;

  /**
   * Matches characters that XML cannot hold or would normalise, and text that Excel would mistake
   * for an escape.
   */
  private static final Pattern ESCAPED =
      Pattern.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]|_(?=x\\p{XDigit}{4}_)");

  /**
   * A column.
   *
   * @param choices null unless the reader fills it in; empty if there is no list to choose from
   */
  public record Column(String heading, int width, @Nullable List<String> choices) {
    public static Column shown(String heading, int width) {
      return new Column(heading, width, null);
    }
  }

  /**
   * A sheet.
   *
   * @param introduction the lines above the headings, of which the first is a title
   * @param rows texts, numbers and nulls
   */
  public record Tab(
      String name,
      List<String> introduction,
      List<Column> columns,
      List<? extends List<? extends @Nullable Object>> rows) {}

  private Spreadsheet() {}

  public static void write(List<Tab> tabs, OutputStream out) throws IOException {
    Workbook book = new Workbook(out, "Layover", null);
    Set<String> names = new HashSet<>(Set.of(LISTS.toLowerCase(Locale.ROOT)));
    List<Worksheet> sheets =
        tabs.stream().map(tab -> book.newWorksheet(freeName(tab.name(), names))).toList();
    Map<List<String>, Range> lists = lists(book, tabs);
    for (int i = 0; i < tabs.size(); i++) {
      fill(sheets.get(i), tabs.get(i), lists);
    }
    book.finish();
  }

  /** Returns a cell's address, such as F7. Columns count from 0. */
  public static String address(long row, int column) {
    return lettersOf(column) + row;
  }

  private static String lettersOf(int column) {
    return (column < 26 ? "" : lettersOf(column / 26 - 1)) + (char) ('A' + column % 26);
  }

  /** Returns a text as a cell must store it. */
  public static String escaped(String text) {
    return ESCAPED
        .matcher(text)
        .replaceAll(
            found ->
                "_x" + HexFormat.of().withUpperCase().toHexDigits(found.group().charAt(0)) + "_");
  }

  private static Map<List<String>, Range> lists(Workbook book, List<Tab> tabs) {
    List<List<String>> all =
        tabs.stream()
            .flatMap(tab -> tab.columns().stream())
            .flatMap(column -> Stream.ofNullable(column.choices()))
            .filter(choices -> !choices.isEmpty())
            .distinct()
            .toList();
    Map<List<String>, Range> ranges = new HashMap<>();
    if (!all.isEmpty()) {
      Worksheet sheet = book.newWorksheet(LISTS);
      sheet.setVisibilityState(VisibilityState.HIDDEN);
      for (List<String> choices : all) {
        int column = ranges.size();
        IntStream.range(0, choices.size())
            .forEach(row -> put(sheet, row, column, choices.get(row)));
        ranges.put(choices, sheet.range(0, column, choices.size() - 1, column));
      }
    }
    return ranges;
  }

  private static void fill(Worksheet sheet, Tab tab, Map<List<String>, Range> lists) {
    IntStream.range(0, tab.introduction().size())
        .forEach(row -> put(sheet, row, 0, tab.introduction().get(row)));
    sheet.style(0, 0).bold().fontSize(14).set();
    int top = tab.introduction().size() + 1;
    int bottom = top + tab.rows().size();
    for (int i = 0; i < tab.columns().size(); i++) {
      Column column = tab.columns().get(i);
      put(sheet, top, i, column.heading());
      sheet.width(i, column.width());
      sheet.style(top, i).bold().fillColor(column.choices() == null ? "DDE3E9" : "FFE699").set();
      for (int row = 0; row < tab.rows().size(); row++) {
        put(sheet, top + 1 + row, i, tab.rows().get(row).get(i));
      }
      if (bottom > top) {
        format(sheet.range(top + 1, i, bottom, i), column, lists);
      }
    }
    sheet.freezePane(0, top + 1);
    sheet.setAutoFilter(top, 0, bottom, tab.columns().size() - 1);
  }

  private static void format(Range cells, Column column, Map<List<String>, Range> lists) {
    StyleSetter style = cells.style().verticalAlignment("top").wrapText(true);
    // The format "@" keeps what is typed as text, such as a code with leading zeros.
    (column.choices() == null ? style : style.format("@").fillColor("FFF9E5")).set();
    Optional.ofNullable(column.choices())
        .map(lists::get)
        .ifPresent(list -> cells.validateWithList(list).allowBlank(true).showErrorMessage(true));
  }

  private static void put(Worksheet sheet, int row, int column, @Nullable Object value) {
    if (value instanceof Number number) {
      sheet.value(row, column, number);
    } else if (value != null && !value.toString().isEmpty()) {
      sheet.inlineString(row, column, escaped(Messages.brief(value.toString(), LONGEST_TEXT)));
    }
  }

  private static String freeName(String wanted, Set<String> taken) {
    String plain = Messages.brief(wanted.replaceAll("[^\\p{L}\\p{N}_. -]", " "), LONGEST_NAME);
    String name = plain;
    for (int number = 2; !taken.add(name.toLowerCase(Locale.ROOT)); number++) {
      name = StringUtils.left(plain, LONGEST_NAME - 2) + " " + number;
    }
    return name;
  }
}
