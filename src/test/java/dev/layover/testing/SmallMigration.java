package dev.layover.testing;

import static org.assertj.core.api.Assertions.assertThat;

/** A source and a destination of a few rows, and a project between them. */
public record SmallMigration(Database source, Database destination, TestProject project) {
  /** Both are SQLite. {@code tables} is the YAML of that key. The source is backed up. */
  public static SmallMigration of(String source, String destination, String tables) {
    return of(Database.sqlite(source), Database.sqlite(destination), tables);
  }

  public static SmallMigration of(Database source, Database destination, String tables) {
    return new SmallMigration(
        source,
        destination,
        TestProject.of(source, destination, "tables: " + tables + "\n").backedUp());
  }

  public SmallMigration restored() {
    project.ok("restore");
    return this;
  }

  public void edit(String sql) {
    project.staging().run(sql);
  }

  /** Verifies, whatever that finds, and gives what {@code report} prints. */
  public String verdict() {
    assertThat(project.run("verify").status()).isIn(0, 1);
    return project.ok("report").out();
  }

  public void assertVerified() {
    assertThat(verdict()).startsWith("Complete and verified.");
  }

  /** The last report as a reader sees it, with single spaces. */
  public String page() {
    return project
        .read("report.html")
        .replaceAll("(?s)<style.*?</style>", "")
        .replaceAll("<[^>]*>", " ")
        .replace("&#39;", "'")
        .replaceAll("\\s+", " ");
  }
}
