package dev.layover.cli.output;

import static dev.layover.text.Messages.count;

import dev.layover.api.result.CheckResult;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** Prints what a check found. */
public final class CheckView {
  private static final int MAX_SHOWN = 40;

  private CheckView() {}

  public static void print(CheckResult found, PrintWriter out) {
    for (CheckResult.Fault each : found.findings().stream().limit(MAX_SHOWN).toList()) {
      out.println(TextTable.printable((each.skipped() ? "To be skipped: " : "") + each.sentence()));
      out.println(
          "    Example: row_id "
              + each.example().rowId()
              + (each.example().message().isEmpty() || each.example().message().equals(each.cause())
                  ? ""
                  : ", " + TextTable.printable(Messages.brief(each.example().message(), 300))));
      out.println("    " + TextTable.printable(each.sql()) + "\n");
    }
    if (found.findings().size() > MAX_SHOWN) {
      out.println(
          "And "
              + count(found.findings().size() - MAX_SHOWN, "rarer cause")
              + "; layover check --json lists them all.\n");
    }
    CountsView.print(found.tables(), out);
    if (!found.leftBehind().isEmpty()) {
      out.println("Left behind, and kept in staging:");
      found.leftBehind().forEach(what -> out.println("    " + TextTable.printable(what)));
    }
    together(found.untested())
        .forEach(what -> out.println("Not tested: " + TextTable.printable(what) + "."));
    found.warnings().forEach(warning -> out.println("Warning: " + TextTable.printable(warning)));
    out.println(
        found.needsAttention()
            ? "Fix the rows with SQL, or set their row_exclusion. Then check again."
            : "No fault was found. Nothing was sent.");
  }

  /** Makes one line of those that say the same of several tables. */
  private static List<String> together(List<String> untested) {
    Map<String, List<String>> tables = new LinkedHashMap<>();
    for (String line : untested) {
      String table = line.matches("(?s)\\w+: .*") ? StringUtils.substringBefore(line, ':') : "";
      tables.computeIfAbsent(line.substring(table.length()), what -> new ArrayList<>()).add(table);
    }
    return tables.entrySet().stream()
        .map(same -> String.join(", ", same.getValue()) + same.getKey())
        .toList();
  }
}
