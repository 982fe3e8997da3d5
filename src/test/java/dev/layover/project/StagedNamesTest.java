package dev.layover.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagedNamesTest {
  @ParameterizedTest
  @CsvSource({
    "InvoiceLine,invoice_line",
    "TrackId,track_id",
    "CustomerID,customer_id",
    "HTTPServer,http_server",
    "userIDs,user_ids",
    "Address2,address2",
    "' Unit Price ($)',unit_price",
    "ÉTÉ,été",
    "user,user_",
    "ROW_ID,source_row_id"
  })
  void spellsNamesInLowerSnakeCase(String source, String staged) {
    assertThat(StagedNames.column(source)).isEqualTo(staged);
  }

  @Property(tries = 300, seed = "63")
  void anyNamesBecomeDistinctShortAndStable(@ForAll("names") List<String> names) {
    List<String> staged = StagedNames.distinct(names, StagedNames::column, List.of());

    assertThat(staged)
        .hasSameSizeAs(names)
        .doesNotHaveDuplicates()
        .allSatisfy(
            name -> {
              assertThat(name.getBytes(UTF_8).length).isBetween(1, 63);
              assertThat(StagedNames.column(name)).isEqualTo(name).isNotIn(StagedNames.OWN_COLUMNS);
            });
  }

  @Provide
  Arbitrary<List<String>> names() {
    return Arbitraries.of(
            "a", "A", "_", " ", "2", "é", "İ", "😀", "row_id", "order", "x".repeat(40))
        .list()
        .ofMaxSize(4)
        .map(parts -> String.join("", parts))
        .list()
        .ofMaxSize(12);
  }

  @Test
  void noKeywordOfTheServerNeedsQuotes() {
    assertThat(
            Database.postgres("")
                .rows("select word from pg_get_keywords() where catcode in ('R', 'T')"))
        .isNotEmpty()
        .allSatisfy(word -> assertThat(StagedNames.column(word)).isEqualTo(word + "_"));
  }
}
