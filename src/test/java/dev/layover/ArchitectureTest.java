package dev.layover;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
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
          List.of("procedure"),
          List.of("backup", "restore", "review", "setup"),
          List.of("mapping"),
          List.of("script"),
          List.of("staging"),
          List.of("project"),
          List.of("connector"),
          List.of("postgres"),
          List.of("text"),
          List.of("run"));

  @Test
  void packagesDependOneWayOnly() {
    List<String> notBelow = new ArrayList<>();
    for (List<String> layer : LAYERS) {
      notBelow.addAll(layer);
      for (String name : layer) {
        String[] forbidden =
            notBelow.stream()
                .filter(other -> !other.equals(name))
                .map(other -> "dev.layover." + other + "..")
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage("dev.layover." + name + "..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(forbidden)
            .check(CLASSES);
      }
    }
    assertThat(CLASSES.stream().map(type -> type.getPackageName().split("\\.", -1)[2]).distinct())
        .containsExactlyInAnyOrderElementsOf(notBelow);
    slices().matching("dev.layover.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyTheCommandLineNamesAConnector() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.layover.cli..",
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
}
