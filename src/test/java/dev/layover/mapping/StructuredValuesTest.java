package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON and intervals through Python, and the parts of composite values. */
class StructuredValuesTest {
  @ParameterizedTest
  @ValueSource(strings = {"fields: {k: {formula: \"[j]\"}, m: {formula: \"[i]\"}}", "script: t.py"})
  void pythonPassesThemOnUnchanged(String how) {
    Database source =
        Database.postgres(
            """
        create table t(id int primary key, j jsonb, i interval);
        insert into t values (1, 'null', '1 day'), (2, '"[1]"', '1 mon'), (3, '"{x"', '1 year 3 days'), (4, '1.10', '-1 day +02:00:00'),
          (5, null, '25:00:00'), (6, '{"a": ["[2]", null, 1.50]}', null), (7, '"text"', '0'), (8, 'true', null)""");
    Database destination =
        Database.postgres("create table t(id int primary key, k jsonb, m interval)");
    TestProject project =
        TestProject.of(source, destination, "tables:\n  t:\n    omit: [j, i]\n    " + how + "\n")
            .write(
                "t.py",
                "def on_row(row):\n    row.target['k'] = row.source['j']\n    row.target['m'] = row.source['i']\n");

    project.backedUp().ok("restore");

    assertThat(destination.rows("select k::text, m::text from t order by id"))
        .isEqualTo(source.rows("select j::text, i::text from t order by id"));
    project.ok("verify");
  }

  @Test
  void aPartThatWouldBeRoundedFailsItsRow() {
    String schema =
        """
        create domain amount as %s; create type price as (currency text, v amount); create type span as range (subtype = amount);
        create type item as (note text, price price);
        create table t(id int primary key, one price, many price[], nested item, span span, amounts amount[]);
        """;
    Database source =
        Database.postgres(
            schema.formatted("numeric")
                + """
        insert into t values (1, ('a,"1.234)', 12.34), array[('EUR', 1.25)::price, null], ('x', ('EUR', 2.50)), '[1.25,2.75)', '{1.25}');
        insert into t (id, one) values (2, ('EUR', 12.345)); insert into t (id, many) values (3, array[('E R', 12.345)::price]);
        insert into t (id, nested) values (4, ('x', ('EUR', 12.345))); insert into t (id, span) values (5, '[1,12.345)');
        insert into t (id, amounts) values (6, '{12.345}')""");
    Database destination = Database.postgres(schema.formatted("numeric(5,2)"));
    TestProject project = TestProject.init(source, destination).backedUp();

    project.run("restore").expect(1);

    assertThat(destination.rows("select t::text from t"))
        .isEqualTo(source.rows("select t::text from t where id = 1"));
    assertThat(project.staging().rows("select status_referencecode from t where id > 1"))
        .hasSize(5)
        .containsOnly("VALUE_WOULD_CHANGE");
  }
}
