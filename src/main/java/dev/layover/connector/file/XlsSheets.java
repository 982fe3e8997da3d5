package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.text.Spreadsheet;
import dev.layover.value.Numbers;
import dev.layover.value.ValueKind;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.poi.EncryptedDocumentException;
import org.apache.poi.OldFileFormatException;
import org.apache.poi.hssf.record.BOFRecord;
import org.apache.poi.hssf.record.BoolErrRecord;
import org.apache.poi.hssf.record.BoundSheetRecord;
import org.apache.poi.hssf.record.CellValueRecordInterface;
import org.apache.poi.hssf.record.DateWindow1904Record;
import org.apache.poi.hssf.record.EOFRecord;
import org.apache.poi.hssf.record.ExtendedFormatRecord;
import org.apache.poi.hssf.record.FormatRecord;
import org.apache.poi.hssf.record.FormulaRecord;
import org.apache.poi.hssf.record.LabelRecord;
import org.apache.poi.hssf.record.LabelSSTRecord;
import org.apache.poi.hssf.record.MergeCellsRecord;
import org.apache.poi.hssf.record.NumberRecord;
import org.apache.poi.hssf.record.RecalcIdRecord;
import org.apache.poi.hssf.record.RecordBase;
import org.apache.poi.hssf.record.RecordFactoryInputStream;
import org.apache.poi.hssf.record.SSTRecord;
import org.apache.poi.hssf.record.StringRecord;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.FormulaError;
import org.jspecify.annotations.Nullable;

/** Reads the .xls workbooks of Excel 97 to 2003, as a stream of Apache POI's records. */
final class XlsSheets implements Sheets {
  @Override
  public List<String> names(Path file) throws IOException {
    Set<String> names = new LinkedHashSet<>();
    try (Cells cells = new Cells(file)) {
      while (cells.next()) {
        if (!cells.value.text().isBlank()) {
          names.add(cells.sheet);
        }
      }
    }
    return List.copyOf(names);
  }

  @Override
  public List<CellRange> merged(Path file, String sheet) throws IOException {
    try (Cells cells = new Cells(file)) {
      while (cells.next()) {
        // The ranges follow a sheet's cells.
      }
      return cells.merged.getOrDefault(sheet, List.of()).stream()
          .sorted(Comparator.comparingLong(CellRange::top))
          .toList();
    }
  }

  @Override
  public boolean scan(
      Path file, String sheet, List<CellRange> ranges, Predicate<? super SheetRow> receiver)
      throws IOException {
    MergedCells merged = new MergedCells(ranges);
    BiPredicate<Integer, List<@Nullable SheetCell>> passOn =
        (line, row) ->
            row.stream().allMatch(cell -> cell == null || cell.text().isBlank())
                || receiver.test(merged.row(line, row));
    List<@Nullable SheetCell> row = new ArrayList<>();
    int line = 0;
    try (Cells cells = new Cells(file)) {
      while (cells.next()) {
        if (!cells.sheet.equals(sheet)) {
          continue;
        }
        if (cells.line < line) {
          throw new FileFormatException(
              "has the rows of "
                  + sheet
                  + " out of order.\nOpen it in a spreadsheet program and save it again.");
        }
        if (cells.line > line) {
          if (!passOn.test(line, row)) {
            return false;
          }
          row = new ArrayList<>();
          line = cells.line;
        }
        MergedCells.put(row, cells.column, cells.value);
      }
      cells.requireCalculated(sheet);
    }
    return passOn.test(line, row);
  }

  /** The cells of all sheets that have a value, in the file's order. */
  private static final class Cells implements Closeable {
    final Map<String, List<CellRange>> merged = new HashMap<>();
    String sheet = "";
    int line;
    int column;
    SheetCell value = SheetCell.ofText("");

    private final POIFSFileSystem file;
    private final List<BoundSheetRecord> sheets = new ArrayList<>();
    private final Map<Integer, String> patterns = new HashMap<>();
    private final List<CellFormat> formats = new ArrayList<>();
    private @Nullable RecordFactoryInputStream records;
    private SSTRecord texts = new SSTRecord();
    private boolean from1904;

    /** The address of each sheet's first formula. */
    private final Map<String, String> formulas = new HashMap<>();

    /**
     * Whether a spreadsheet program has left its mark, or any formula has a result other than 0 or
     * nothing.
     */
    private boolean isCalculated;

    private int depth;

    /** How many sheets have begun. The workbook's own records come first, and count as -1. */
    private int begun = -1;

    Cells(Path path) {
      try {
        file = new POIFSFileSystem(path.toFile(), true);
      } catch (IOException | RuntimeException e) {
        throw unreadable(e);
      }
    }

    boolean next() {
      try {
        if (records == null) {
          records =
              new RecordFactoryInputStream(
                  file.createDocumentInputStream(
                      HSSFWorkbook.getWorkbookDirEntryName(file.getRoot())),
                  false);
        }
        for (RecordBase record = records.nextRecord();
            record != null;
            record = records.nextRecord()) {
          note(record);
          // A chart inside a sheet has cells of its own, one level down.
          SheetCell found = depth == 1 ? valueOf(record) : null;
          if (found != null && !found.text().isEmpty()) {
            value = found;
            return true;
          }
        }
        if (depth != 0 || begun < sheets.size()) {
          throw new EOFException("It ends within its sheets");
        }
        return false;
      } catch (IOException | RuntimeException e) {
        throw unreadable(e);
      }
    }

    @Override
    public void close() throws IOException {
      file.close();
    }

    /**
     * A program that writes formulas without calculating them stores 0 or nothing for each. Call
     * this after the last cell.
     */
    void requireCalculated(String name) {
      if (!isCalculated && formulas.containsKey(name)) {
        throw new FileFormatException(
            "has a formula in "
                + formulas.get(name)
                + " that was never calculated.\nOpen it in a spreadsheet program and save it again.");
      }
    }

    private void note(RecordBase record) {
      isCalculated |= record instanceof RecalcIdRecord engine && engine.getEngineId() != 0;
      if (record instanceof FormulaRecord formula) {
        formulas.computeIfAbsent(
            sheet, first -> Spreadsheet.address(formula.getRow() + 1L, formula.getColumn()));
        isCalculated |=
            formula.getCachedResultType() == CellType.NUMERIC
                ? formula.getValue() != 0
                : formula.getCachedResultType() != CellType.STRING
                    || formula.hasCachedResultString();
      }
      if (record instanceof BOFRecord && depth++ == 0 && begun++ >= 0) {
        sheet = BoundSheetRecord.orderByBofPosition(sheets)[begun - 1].getSheetname();
      } else if (record instanceof EOFRecord) {
        depth--;
      } else if (record instanceof BoundSheetRecord bound) {
        sheets.add(bound);
      } else if (record instanceof SSTRecord shared) {
        texts = shared;
      } else if (record instanceof DateWindow1904Record window) {
        from1904 = window.getWindowing() == 1;
      } else if (record instanceof FormatRecord format) {
        patterns.put(format.getIndexCode(), format.getFormatString());
      } else if (record instanceof ExtendedFormatRecord style) {
        formats.add(
            CellFormat.of(
                style.getFormatIndex(), patterns.getOrDefault((int) style.getFormatIndex(), "")));
      } else if (record instanceof MergeCellsRecord areas) {
        IntStream.range(0, areas.getNumAreas())
            .mapToObj(areas::getAreaAt)
            .forEach(
                area ->
                    merged
                        .computeIfAbsent(sheet, name -> new ArrayList<>())
                        .add(
                            new CellRange(
                                area.getFirstRow() + 1L,
                                area.getFirstColumn(),
                                area.getLastRow() + 1L,
                                area.getLastColumn())));
      } else if (record instanceof CellValueRecordInterface cell) {
        line = cell.getRow() + 1;
        column = cell.getColumn();
      }
    }

    /** The text that a formula gives is in a record of its own, which follows the formula's. */
    private @Nullable SheetCell valueOf(RecordBase record) {
      if (record instanceof LabelSSTRecord label) {
        return new SheetCell(ValueKind.TEXT, texts.getString(label.getSSTIndex()).getString());
      } else if (record instanceof LabelRecord label) {
        return new SheetCell(ValueKind.TEXT, label.getValue());
      } else if (record instanceof StringRecord result) {
        return new SheetCell(ValueKind.TEXT, result.getString());
      } else if (record instanceof NumberRecord number) {
        return number(number.getValue(), number, false);
      } else if (record instanceof BoolErrRecord cell) {
        return cell.isError() ? error(cell.getErrorValue()) : flag(cell.getBooleanValue());
      } else if (record instanceof FormulaRecord formula) {
        return switch (formula.getCachedResultType()) {
          case NUMERIC -> number(formula.getValue(), formula, true);
          case BOOLEAN -> flag(formula.getCachedBooleanValue());
          case ERROR -> error(formula.getCachedErrorValue());
          default -> null;
        };
      }
      return null;
    }

    private SheetCell number(double number, CellValueRecordInterface cell, boolean isCalculated) {
      return SheetCell.ofNumber(
          new BigDecimal(Numbers.shortest(number)),
          cell.getXFIndex() < formats.size() ? formats.get(cell.getXFIndex()) : CellFormat.GENERAL,
          from1904,
          isCalculated);
    }

    private static SheetCell flag(boolean isTrue) {
      return new SheetCell(ValueKind.BOOLEAN, Boolean.toString(isTrue));
    }

    private static SheetCell error(int code) {
      return new SheetCell(ValueKind.TEXT, FormulaError.forInt(code).getString(), true);
    }

    private static FileFormatException unreadable(Exception cause) {
      String fault =
          cause instanceof EncryptedDocumentException
              ? "has a password"
              : cause instanceof OldFileFormatException
                  ? "is from before Excel 97"
                  : "is damaged, has a password, or is no workbook";
      return new FileFormatException(
          fault
              + ".\nOpen it in a spreadsheet program and save it again as .xlsx with no password.",
          cause);
    }
  }
}
