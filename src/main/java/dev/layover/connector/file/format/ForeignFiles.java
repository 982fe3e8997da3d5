package dev.layover.connector.file.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Recognises the files that people take for an export, and that hold no table which Layover can
 * read.
 */
public final class ForeignFiles {
  private static final String SAVE = "Open it in a spreadsheet program, and save it as .xlsx.";
  private static final String NO_BACKUP =
      "is a backup, which only the program that made it can open.\nRestore it there, and name that database as the source.";
  private static final String DUMP =
      "is a SQL dump, which holds statements and no tables.\nLoad it into an empty database of its kind, and name that database as the source.";

  private record Kind(Pattern start, String message) {
    Kind(String start, String message) {
      this(Pattern.compile("(?s)(\u00ef\u00bb\u00bf)?" + start), message);
    }
  }

  private static final List<Kind> KINDS =
      List.of(
          new Kind(
              "(TAPE|MSSQLBAK).{0,60}\\x00",
              "is a SQL Server backup.\nRestore it into a SQL Server with RESTORE DATABASE, and name that as the source: sqlserver://HOST/DATABASE"),
          new Kind(
              "PGDMP.{0,8}\\x00",
              "is a PostgreSQL dump.\nLoad it into an empty database with pg_restore, and name that as the source: postgresql://HOST/DATABASE"),
          new Kind("SQLite format 3\\x00", "is a SQLite database.\nName it as sqlite:PATH."),
          new Kind(
              "%PDF-\\d",
              "is a PDF document, which has no tables to read.\nAsk for the same report as CSV or Excel."),
          new Kind(
              "(--\\s*)+(MySQL dump|MariaDB dump|PostgreSQL database dump|phpMyAdmin SQL Dump)",
              DUMP),
          new Kind(
              "\\s*<\\?xml.{0,600}<(\\w+:)?Workbook[^>]*urn:schemas-microsoft-com:office:spreadsheet",
              "is a spreadsheet in Excel 2003's XML.\n" + SAVE),
          new Kind(
              "(?i)\\s*(<\\?xml[^>]*>\\s*)?(<!doctype html|<html[\\s>]|MIME-Version: )",
              "is a web page, whatever its name says.\n" + SAVE));

  private ForeignFiles() {}

  /**
   * Throws a {@link FileFormatException} that says what the file is and how to get at its data, if
   * it is such a file.
   */
  public static void refuse(Path file, String extension) throws IOException {
    String start = startOf(file);
    String message =
        KINDS.stream()
            .filter(kind -> kind.start().matcher(start).lookingAt())
            .map(Kind::message)
            .findFirst()
            .orElse(
                switch (extension) {
                  case "sql" -> DUMP;
                  case "bak", "bacpac", "dmp" -> NO_BACKUP;
                  case "xlsb", "ods", "numbers" ->
                      "is a kind of spreadsheet that Layover does not read.\n" + SAVE;
                  case "parquet", "pdf", "zip", "7z", "rar", "tar", "tgz" ->
                      "is not a kind of file that Layover reads here.\nSave or unpack it as .csv, .xlsx or .json. A .zip file can be a source by itself.";
                  case "xls" ->
                      start.isEmpty() || isCompound(file) || start.startsWith("PK")
                          ? ""
                          : start.matches(
                                  "(?is)(\u00ef\u00bb\u00bf)?\\s*<(table|meta|style|div|head|body)\\b.*")
                              ? "is a web page, whatever its name says.\n" + SAVE
                              : "is no Excel workbook, or one from before 1997.\n"
                                  + SAVE
                                  + " If it is plain text, give it the ending .csv.";
                  default -> "";
                });
    if (!message.isEmpty()) {
      throw new FileFormatException(message);
    }
  }

  /**
   * Returns whether the file is an OLE compound document, as .xls files and workbooks with a
   * password are.
   */
  public static boolean isCompound(Path file) throws IOException {
    return startOf(file).startsWith("\u00d0\u00cf\u0011\u00e0");
  }

  private static String startOf(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(1_024), StandardCharsets.ISO_8859_1);
    }
  }
}
