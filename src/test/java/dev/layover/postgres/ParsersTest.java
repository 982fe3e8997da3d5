package dev.layover.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ParsersTest {
  @Property(tries = 300, seed = "11")
  void copyTextReadsBackWhatItWrote(@ForAll("rows") List<String> row) {
    String line = CopyText.encode(row.toArray(new String[0]));

    assertThat(line).doesNotContain("\n", "\r");
    assertThat(CopyText.decode(line)).containsExactlyElementsOf(row);
  }

  @Provide
  Arbitrary<List<String>> rows() {
    return Arbitraries.strings()
        .withChars("\\N.\t\r\n\bnaé")
        .ofMaxLength(5)
        .injectNull(0.2)
        .list()
        .ofMinSize(1)
        .ofMaxSize(5);
  }

  @Test
  void aScriptIsCutOnlyAtSemicolonsThatEndStatements() {
    List<String> statements =
        List.of(
            "select 'a;''b', \"c;\"",
            "select e'\\';', $x$ $$; $x$, a$b$ /* ; /* ; */ ; */",
            "create rule r as on insert to t do (select 1; select 2)",
            "create function f() returns int begin atomic select case when true then 1 end; end");

    List<SqlScript.Part> parts =
        SqlScript.split("-- it's;\n" + String.join(";;\n\n", statements) + "; -- end");

    assertThat(parts).extracting(SqlScript.Part::text).isEqualTo(statements);
    assertThat(parts).extracting(SqlScript.Part::line).containsExactly(2, 4, 6, 8);
  }
}
