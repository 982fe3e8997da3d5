package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Texts become the destination's types on the way out. */
class SpellingsTest {

  @Test
  void theUsualSpellingsAreReadAndOthersAreLeftAsTheyAre() {
    TestProject project = TestProject.ofFiles(Database.postgres(""), "t.csv", "a\n1\n").backedUp();
    Map<String, String> read = new LinkedHashMap<>();
    Stream.of(
            "2024-01-15",
            "2024/1/15",
            "20240115",
            "15.01.2024",
            "15/1/24",
            "15-Jan-24",
            "15 JANUARY 2024",
            "Jan 15, 2024",
            "Monday, January 15th, 2024",
            " 15. 1. 2024 ")
        .forEach(text -> read.put("plain_date('" + text + "', 'dmy', 1950)", "2024-01-15"));
    read.put("plain_date('1/15/2024 12:05 AM', 'mdy')", "2024-01-15 00:05");
    read.put("plain_date('15 Oct 50, 3:04:05,5 pm', 'mdy', 1950)", "1950-10-15 15:04:05.5");
    read.put("plain_date('Mon, 15 Jan 2024 10:00:00 +0100', 'mdy')", "2024-01-15 10:00:00 +0100");
    Stream.of("1/15/2024", "15/1/24", "45306", "soon", "15 Janvier 2024")
        .forEach(text -> read.put("plain_date('" + text + "', 'dmy')", text));
    Stream.of("-1.234,5", "-1 234,5", "1.234,5-", "(€ 1.234,5)", "-1''234.5", "−1,234.5 €")
        .forEach(text -> read.put("plain_number('" + text + "', ',', '€')", "-1234.5"));
    read.put("plain_number('1.234', ',')", "1234");
    read.put("plain_number('1.234', '.')", "1.234");
    read.put("plain_number('12,34,567', '.')", "1234567");
    Stream.of("1,2,3", "12%", "$5", "1.2.2024", "15.01.024", "(n/a)")
        .forEach(text -> read.put("plain_number('" + text + "', ',', '€')", text));
    read.put("plain_flag(' Yes')", "1");
    read.put("plain_number('NULL', '.')", "∅");

    assertThat(read)
        .allSatisfy(
            (call, plain) ->
                assertThat(project.staging().one("select layover." + call))
                    .as(call)
                    .isEqualTo(plain));
  }

  @Test
  void initWritesWhatItFoundAndACorrectionIsSentByTweak() {
    Database destination =
        Database.postgres(
            "create table t (id serial primary key, day date, total numeric, code int)");
    TestProject project =
        TestProject.ofFiles(
                destination,
                "t.csv",
                "id;day;total;code\n10;03/04/2024;1.250;7\n9;25/04/2024;2,5;0042\n2;;;\n")
            .backedUp();
    assertThat(project.read("layover.yml"))
        .contains("date_order: {day: dmy}", "decimal_mark: {total: \",\"}", "key: [id]");

    project.run("restore").expect(1);

    assertThat(destination.rows("select day, total from t order by id"))
        .containsExactly("∅|∅", "2024-04-03|1250");
    assertThat(project.staging().one("select status_subject from t where id = '9'"))
        .contains("code", "0042");
    project
        .edit("{day: dmy}", "mdy")
        .edit("{total: \",\"}", "point")
        .run("tweak")
        .refused("25/04/2024", "nothing that is spelt as its date_order says");
    project.staging().run("update t set row_exclusion = 'a slip' where id = '9'");
    project.ok("tweak");
    assertThat(destination.one("select day, total from t where day is not null"))
        .isEqualTo("2024-03-04|1.250");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          date    | 03/04/2024 | 05/06/2024 | date_order   | mdy  | 2024-03-04
          date    | 25/04/2024 | 04/25/2024 | date_order   | dmy  | 2024-04-25
          date    | 1/15/49    | 1/16/49    | first_year   | 1930 | 1949-01-15
          date    | 03/04/2024 | 99/01/2024 | date_order   | mdy  | 2024-03-04
          numeric | $5         | €6         | currency     | "$"  | 5
          numeric | 1.234      | 5          | decimal_mark | ","  | 1234
          numeric | 1,234      | 5          | decimal_mark | ","  | 1.234
          """)
  void whatCanBeReadTwoWaysStopsUntilAKeySettlesIt(
      String type, String first, String second, String key, String answer, String result) {
    Database destination = Database.postgres("create table t (id int primary key, v " + type + ")");
    TestProject project =
        TestProject.ofFiles(destination, "t.csv", "id;v\n1;" + first + "\n2;" + second).backedUp();

    project.run("restore").refused("column \"v\"", key + ": {v: ");

    assertThat(destination.rows("select * from t")).isEmpty();
    project.edit("    to: t\n", "    to: t\n    " + key + ": {v: " + answer + "}\n").run("restore");
    assertThat(destination.one("select v from t where id = 1")).isEqualTo(result);
  }

  /** Fault 10. */
  @Test
  void aGuidInAnotherCaseIsTheSameAndAnEmptyReferenceIsNone() {
    String guid = "6F9619FF-8B86-D011-B42D-00C04FC964FF";
    Database destination =
        Database.postgres(
            "create table a (id serial primary key, name text); create table b (id serial primary key, a_id int references a)");

    TestProject.ofFiles(
            destination,
            "a.csv",
            "id,name\n" + guid + ",x\n",
            "b.csv",
            "id,a_id\n1," + guid.toLowerCase(Locale.ROOT) + "\n2,\"\"\n")
        .backedUp()
        .ok("restore");

    assertThat(destination.rows("select a_id from b order by id")).containsExactly("1", "∅");
  }

  @Test
  void whatCannotBeReadFailsInSqliteToo() {
    Database destination =
        Database.sqlite(
            "create table t (id integer primary key, d datetime, n decimal, ok boolean)");
    TestProject project =
        TestProject.ofFiles(
                destination,
                "t.csv",
                "id;d;n;ok\n1;31.02.2024;;\n2;;n/a;\n3;;;maybe\n4;;1,23457E+11;\n5;25.04.2024 9:05;;\n")
            .backedUp();

    project.run("restore").expect(1);

    assertThat(destination.rows("select d from t")).containsExactly("2024-04-25 09:05");
  }

  @Test
  void aTrueNumberOrStringIsNeverRespeltForTheSakeOfOthers() {
    Database destination =
        Database.postgres("create table t (id int primary key, n numeric, v text)");
    String records = "{\"id\": 1, \"n\": 1.234, \"v\": \"a\"}\n{\"id\": 2, \"n\": \"2,5 €\"}\n";
    TestProject project = TestProject.ofFiles(destination, "t.jsonl", records);
    project.ok("delta");

    project.write("in/t.jsonl", records + "{\"id\": 3, \"v\": {\"x\": 1}}").ok("delta");

    assertThat(destination.rows("select n::float8, v from t order by id"))
        .containsExactly("1.234|a", "2.5|∅", "∅|{\"x\": 1}");
  }

  @Test
  void aKeyThatWasSavedWithPaddingIsTheSameKey() {
    Database destination =
        Database.postgres(
            "create table a (id serial primary key, name text); create table b (id serial primary key, a_id int references a)");
    TestProject project =
        TestProject.ofFiles(destination, "a.csv", "id,name\n7,x\n", "b.csv", "id,a_id\n1,7.0\n");
    project.ok("delta");

    project.write("in/a.csv", "id,name\n7 ,y\n").ok("delta");

    assertThat(destination.rows("select name, b.id from a left join b on a_id = a.id"))
        .containsExactly("y|1");
  }
}
