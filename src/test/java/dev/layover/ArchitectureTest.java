package dev.layover;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("dev.layover");

  /** From the top. A package may use only those of later lines. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("cli"),
          List.of("web"),
          List.of("api"),
          List.of("procedure", "schedule", "sheet"),
          List.of("suggest"),
          List.of("profile"),
          List.of("backup", "check", "verify", "review", "setup", "pack"),
          List.of("restore"),
          List.of("mapping"),
          List.of("script"),
          List.of("staging"),
          List.of("project", "connector"),
          List.of("spi"),
          List.of("value", "sql", "python"),
          List.of("text"),
          List.of("run"));

  /** The same for the parts of a package. An empty name is the package itself. */
  private static final Map<String, List<List<String>>> PARTS =
      Map.of(
          "cli",
          List.of(
              List.of(""),
              List.of("command", "prepare", "team"),
              List.of("option"),
              List.of("terminal"),
              List.of("output")),
          "api",
          List.of(
              List.of(""),
              List.of("setup"),
              List.of("usecase"),
              List.of("callback", "request", "export"),
              List.of("result")),
          "backup",
          List.of(
              List.of(""),
              List.of("merge"),
              List.of("read", "playbook"),
              List.of("attachment", "layer")),
          "restore",
          List.of(
              List.of("create", "undo"),
              List.of("tweak", "commit", "duplicate"),
              List.of("engine"),
              List.of(""),
              List.of("destination", "transform"),
              List.of("plan"),
              List.of("order")),
          "mapping",
          List.of(
              List.of(""),
              List.of("reference", "zone", "convert"),
              List.of("column"),
              List.of("model")),
          "staging",
          List.of(
              List.of("journal"),
              List.of(""),
              List.of("source"),
              List.of("ledger"),
              List.of("table", "embedded"),
              List.of("schema")),
          "project",
          List.of(
              List.of("answer"), List.of(""), List.of("app"), List.of("model"), List.of("yaml")),
          "review",
          List.of(List.of("report"), List.of("")),
          "connector",
          List.of(List.of("file", "document", "http", "jdbc"), List.of("tree"), List.of("call")),
          "spi",
          List.of(
              List.of(""),
              List.of("tree"),
              List.of("file", "filter", "app"),
              List.of("record"),
              List.of("schema")));

  @Test
  void packagesDependOneWayOnly() {
    requireLayers(
        LAYERS.stream()
            .map(layer -> layer.stream().map(name -> "dev.layover." + name + "..").toList())
            .toList());
    assertThat(CLASSES.stream().map(type -> type.getPackageName().split("\\.", -1)[2]).distinct())
        .containsExactlyInAnyOrderElementsOf(LAYERS.stream().flatMap(List::stream).toList());
  }

  @Test
  void soDoTheirParts() {
    PARTS.forEach(
        (name, layers) ->
            requireLayers(
                layers.stream()
                    .map(
                        layer ->
                            layer.stream()
                                .map(
                                    part ->
                                        "dev.layover." + name + (part.isEmpty() ? "" : "." + part))
                                .toList())
                    .toList()));
    slices().matching("dev.layover.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void nothingElseNamesAConnector() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.layover.connector.jdbc..",
            "dev.layover.connector.file..",
            "dev.layover.connector.http..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.layover.connector.jdbc..",
            "dev.layover.connector.file..",
            "dev.layover.connector.http..",
            "org.sqlite..",
            "org.mariadb..",
            "com.microsoft..")
        .check(CLASSES);
  }

  @Test
  void aFrontEndTouchesNoSqlAndNoService() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.layover.cli..", "dev.layover.web..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..",
            "org.jooq..",
            "dev.layover.sql..",
            "dev.layover.staging",
            "dev.layover.api.usecase..",
            "dev.layover.api.setup..",
            "dev.layover.procedure..")
        .check(CLASSES);
  }

  @Test
  void commandsAndReportsLeaveTheTypedTablesToTheirStores() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.layover.api..",
            "dev.layover.procedure..",
            "dev.layover.check..",
            "dev.layover.verify..",
            "dev.layover.review..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.layover.staging.schema..")
        .check(CLASSES);
  }

  @Test
  void eachPackageIsSmallAndSaysItsJob() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      files
          .filter(Files::isRegularFile)
          .collect(
              Collectors.groupingBy(
                  Path::getParent,
                  Collectors.mapping(file -> file.getFileName().toString(), Collectors.toList())))
          .forEach(
              (folder, names) ->
                  assertThat(names)
                      .as(folder.toString())
                      .contains("package-info.java")
                      .hasSizeLessThanOrEqualTo(27));
    }
  }

  private static void requireLayers(List<List<String>> layers) {
    List<String> notBelow = new ArrayList<>();
    for (List<String> layer : layers) {
      notBelow.addAll(layer);
      for (String name : layer) {
        String[] forbidden =
            notBelow.stream().filter(other -> !other.equals(name)).toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage(name)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(forbidden)
            .check(CLASSES);
      }
    }
  }
}
