package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.Watched;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules of "Order of a restore", one by one. */
class OrderTest {
  private static final String DESTINATION =
      """
      create table parents (id serial primary key, name text check (name not like '%!'));
      create table children (id serial primary key, parent_id int not null references parents, name text, day int, before_id int references children)""";

  private final Recording recording = new Recording();
  private final Database destination = Database.postgres(DESTINATION);

  /** Parents a, b, c, d have 1, 5, 2 and 3 children, stored in no helpful order. */
  private final TestProject project =
      TestProject.of(
              Database.postgres(
                  """
      create table parents (id int primary key, name text);
      create table children (id int primary key, parent_id int, name text, day int, before_id int);
      insert into parents values (4, 'd'), (2, 'b'), (1, 'a'), (3, 'c');
      insert into children select id, ascii(name) - 96, name, -id from (values (11, 'b5'), (2, 'b1'), (1, 'a1'), (9, 'd3'), (3, 'c1'),
        (4, 'd1'), (10, 'b4'), (6, 'c2'), (5, 'b2'), (7, 'd2'), (8, 'b3')) v(id, name)"""),
              destination,
              "chunk_rows: 3\ntables:\n  children: {}\n  parents: {}\n")
          .backedUp()
          .through(recording.connectors(1));

  @Test
  void parentsGoFirstThenTheLargestFamilyInKeyOrderInChunksOfWholeParents() {
    project.ok("restore");

    assertThat(recording.chunks.stream().map(chunk -> String.join(" ", chunk.names)))
        .containsExactlyInAnyOrder("a b c", "d", "b1 b2 b3", "b4 b5", "d1 d2 d3", "c1 c2 a1");
    assertThat(recording.names()).containsSubsequence("a", "d", "b1", "d1", "c1");
    assertThat(recording.chunkOf("b1").start)
        .isGreaterThan(Math.max(recording.chunkOf("a").end, recording.chunkOf("d").end));
    assertThat(destination.rows("select name from parents order by id"))
        .containsExactly("a", "b", "c", "d");
  }

  @Test
  void oneThreadOwnsAParentWhileOthersWorkBesideIt() {
    project.ok("restore", "parents");
    Recording children = new Recording();

    project.through(children.connectors(3)).ok("restore", "children", "--threads", "3");

    assertThat(children.chunks.subList(0, 3))
        .extracting(chunk -> chunk.thread)
        .doesNotHaveDuplicates();
    assertThat(children.chunkOf("b4").thread).isSameAs(children.chunkOf("b1").thread);
    assertThat(children.chunkOf("b4").start).isGreaterThan(children.chunkOf("b1").end);
  }

  @Test
  void orderReplacesKeyOrder() {
    project
        .edit("children: {}", "children: {order: [day]}")
        .edit("parents: {}", "parents: {order: name desc}")
        .ok("restore");

    assertThat(recording.names())
        .startsWith("d", "c", "b", "a")
        .containsSubsequence("b5", "b4", "b3", "b2", "b1");
    assertThat(recording.chunkOf("a").start).isGreaterThan(recording.chunkOf("d").end);
  }

  @Test
  void aGroupEndsBeforeTheNextStarts() {
    project
        .staging()
        .run(
            "update children set batch_group = case when name in ('a1', 'b5') then -1 when name like 'b%' then 7 else 0 end");

    project.ok("restore");

    assertThat(recording.names())
        .containsSubsequence("b5", "d1", "c1", "b1")
        .containsSubsequence("a1", "d1");
    assertThat(recording.chunkOf("d1").start).isGreaterThan(recording.chunkOf("b5").end);
    assertThat(recording.chunkOf("b1").start)
        .isGreaterThan(Math.max(recording.chunkOf("c1").end, recording.chunkOf("d1").end));
  }

  @Test
  void onlyTheLowestBatchIsTakenAndFailuresComeNext() {
    Database staging =
        project
            .staging()
            .run(
                "update parents set name = 'b!' where id = 2; update parents set batch_number = 20 where id = 4");

    project.run("restore", "parents").expect(1);
    assertThat(staging.rows("select batch_number from parents order by id"))
        .containsExactly("10", "1", "10", "20");

    staging.run("update parents set name = 'b' where id = 2");
    project.ok("restore", "parents");
    assertThat(staging.rows("select batch_number from parents order by id"))
        .containsExactly("10", "11", "10", "20");

    assertThat(project.ok("restore", "parents").out())
        .contains(
            "nothing to send",
            "Waiting in batch 20: 1 row of parents",
            "layover restore --batch 20");
    project.ok("restore", "parents", "--batch", "20");
    assertThat(recording.names()).containsExactly("a", "b!", "c", "b", "d");
  }

  @Test
  void rowsThatWillNeverBeCreatedDoNotCountTowardTheLowestAndAreLeftAsTheyAre() {
    destination.run("insert into parents values (77, 'theirs')");
    Database staging =
        project
            .staging()
            .run(
                """
        update parents set batch_number = 5 where name = 'd';
        update parents set row_exclusion = 'closed' where name = 'a';
        update parents set result_id = '77' where name = 'b';
        update parents set row_merged_into = (select row_id from parents where name = 'd') where name = 'c'""");
    List<String> before =
        staging.rows("select p::text from parents p where name <> 'd' order by id");

    project.run("restore").expect(1);

    assertThat(staging.rows("select p::text from parents p where name <> 'd' order by id"))
        .isEqualTo(before);
    assertThat(
            destination.rows(
                "select p.name, string_agg(c.name, ' ' order by c.name) from parents p join children c on c.parent_id = p.id group by 1 order by 1"))
        .containsExactly("d|c1 c2 d1 d2 d3", "theirs|b1 b2 b3 b4 b5");
    assertThat(staging.one("select status_subject from children where name = 'a1'"))
        .contains("excluded");
    assertThat(recording.chunkOf("c2").thread).isSameAs(recording.chunkOf("d3").thread);
  }

  @Test
  void parkedRowsWaitForTheirBatchToBeNamedAndIncrementsStopAt999() {
    Database staging =
        project
            .staging()
            .run(
                "update parents set batch_number = case when id < 3 then 995 else 1000 end; update parents set name = 'd!' where id = 4");

    assertThat(project.ok("restore", "parents").out()).contains("parked batch 1000: 2 rows");
    project.ok("restore", "parents");
    assertThat(recording.names()).containsExactly("a", "b");

    project.run("restore", "parents", "--batch", "1000").expect(1);
    project.ok("retry", "parents");
    assertThat(recording.names()).containsExactly("a", "b", "c", "d!");
    assertThat(staging.rows("select batch_number from parents order by id"))
        .containsExactly("999", "999", "1000", "1000");
  }

  @Test
  void aRowGoesAfterTheRowOfItsOwnTableThatItRefersTo() {
    project
        .staging()
        .run(
            "update children set before_id = 1 where name = 'b1'; update children set before_id = 2, batch_group = -1 where name = 'c1'");

    project.ok("restore");

    assertThat(recording.chunkOf("b1").start).isGreaterThan(recording.chunkOf("a1").end);
    assertThat(recording.chunkOf("c1").end).isLessThan(recording.chunkOf("b1").start);
    assertThat(
            destination.rows(
                "select c.name, b.name from children c join children b on b.id = c.before_id order by 1"))
        .containsExactly("b1|a1", "c1|b1");
  }

  @Test
  void aMandatoryReferenceIntoALaterGroupIsBlocked() {
    destination.run("alter table children alter before_id set not null");
    project
        .staging()
        .run(
            "update children set before_id = 1; update children set batch_group = -1 where name = 'c1'");

    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .rows("select name, status_referencecode from children where result_id is null"))
        .containsExactly("c1|PARENT_NOT_RESTORED");
    project.ok("retry");
    assertThat(
            destination.rows(
                "select distinct b.name from children c join children b on b.id = c.before_id"))
        .containsExactly("a1");
  }

  @Test
  void theSourcesNumberIsNeverSentInPlaceOfAResult() {
    destination.run(
        "insert into parents values (2, 'a stranger'), (99, 'another'); select setval('parents_id_seq', 100)");
    project
        .staging()
        .run(
            "update parents set name = 'b!' where id = 2; update children set parent_id = 99 where name = 'a1'");

    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .rows(
                    "select left(name, 1), status_referencecode, batch_number, count(*) from children where result_id is null group by 1, 2, 3 order by 1"))
        .containsExactly("a|PARENT_MISSING|1|1", "b|PARENT_NOT_RESTORED|1|5");
    assertThat(destination.number("select count(*) from children where parent_id < 100")).isZero();
  }

  @Test
  void anInterruptedRunResumesWithTheBatchesItHad() {
    project.staging().run("update parents set name = 'a!' where id = 1");
    project
        .through(Watched.at(true, "commit", 3, project::interrupt))
        .run("restore", "--threads", "1")
        .expect(3);

    project.through(recording.connectors(1)).run("restore").expect(1);

    assertThat(recording.names())
        .containsExactlyInAnyOrder("b4", "b5", "d1", "d2", "d3", "c1", "c2");
    assertThat(project.staging().one("select batch_number from parents where id = 1"))
        .isEqualTo("1");
  }
}
