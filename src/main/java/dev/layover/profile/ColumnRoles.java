package dev.layover.profile;

import java.util.regex.Pattern;

/** Tells from a column's name what part it plays in recognising a record. */
public final class ColumnRoles {
  private static final Pattern NAME =
      Pattern.compile(
          "(?!.*(user_?name|login|file|host|middle|nick|maiden))(.*name|(.*_)?(nm|nme|company|organi[sz]ation|firm)|.*(sur|fore|fst|lst)_?(nm|nam))");
  private static final Pattern CONTACT =
      Pattern.compile(
          ".*(mail|phone|mobile|post_?code|postal|address|street|birth).*|(.*_)?(tel.{0,5}|mob|cell|ph|phn|eml|zip.{0,5}|pcode|addr.{0,3}|dob|born.*)");
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "((date|last|sys)_)?(created|updated|modified|changed|entered|edited|inserted|added)(_(at|on|by|by_id|date|time|ts|utc))?|(.*_)?(guid|uuid|rowguid|row_?version)");
  private static final Pattern HEADING =
      Pattern.compile(
          ".*(title|subject|summary|heading).*|(.*_)?(re|subj|number|ref|reference|code|no|desc.*|dsc|label)");

  private ColumnRoles() {}

  /** Returns whether the column is a person's or a firm's name, or a part of one. */
  public static boolean isName(String column) {
    return NAME.matcher(column).matches();
  }

  /**
   * Returns whether the column could confirm that two rows with one name are one person or firm.
   */
  public static boolean isContactDetail(String column) {
    return !isName(column) && CONTACT.matcher(column).matches();
  }

  /**
   * Returns whether the column says when or by whom a row was written, and so differs between
   * duplicates.
   */
  public static boolean isBookkeeping(String column) {
    return BOOKKEEPING.matcher(column).matches();
  }

  /**
   * Returns whether people may know a record by the column, as by a title or a reference number.
   */
  public static boolean isHeading(String column) {
    return HEADING.matcher(column).matches();
  }
}
