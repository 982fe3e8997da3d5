package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Ran;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** References that no foreign key declares. */
class UndeclaredReferencesTest {
  private static final String BLOG =
      "create table author(id integer primary key, name text); create table post(id integer primary key, author_id integer, title text);";
  private static final String POSTS =
      "insert into author values (2,'two'),(3,'three'),(7,'seven'); insert into post values (1,2,'by two'),(2,3,'by three'),(3,7,'by seven');";
  private static final String JOINED =
      "select title, name from post left join author on author.id = author_id order by title";
  private static final List<String> OWN_AUTHORS =
      List.of("by seven|seven", "by three|three", "by two|two");

  @Test
  void initWritesWhatNamesAndValuesSupport() {
    Database destination = Database.sqlite(BLOG);
    TestProject project = new TestProject(Scratch.folder());

    Ran init =
        project.ok(
            "init",
            "--source",
            Database.sqlite(BLOG + POSTS).url(),
            "--destination",
            destination.url());
    project.withSharedStaging().backedUp().ok("restore");

    assertThat(init.out()).contains("post.author_id is taken to refer to author", "3 of 3 values");
    assertThat(destination.rows(JOINED)).isEqualTo(OWN_AUTHORS);
  }

  @Test
  void otherNamingStylesAreFoundAndOrdinaryNumbersAreNot() {
    String schema =
        """
        create table "tblAuthors"("ID" serial primary key, name text);
        create table clients(client_no serial primary key, name text);
        create table wp_users(id serial primary key, name text);
        create table categories(id serial primary key, parent_id int, name text);
        create table orders(id serial primary key, order_no int, name text);
        create table client_profile(client_id serial primary key, name text);
        create table note(id serial primary key, "AuthorID" int, author int, client_no int, fk_category int, created_by int,
          main_category_id int, userid int, sort_order int, quantity int, status_id int, tax_id int, clients int);
        """;
    StringBuilder rows = new StringBuilder();
    for (String table : List.of("\"tblAuthors\"", "clients", "wp_users", "client_profile")) {
      rows.append("insert into " + table + " values (5, 'five'), (9, 'nine');");
    }
    Database source =
        Database.postgres(
            schema
                + rows
                + """
        insert into categories values (5, 9, 'five'), (9, null, 'nine'); insert into orders values (5, 9, 'five'), (9, 5, 'nine');
        insert into wp_users values (7, 'seven'); insert into note values (1, 9, 9, 9, 9, 7, 9, 9, 9, 9, 9, 9, 9)""");
    Database destination =
        Database.postgres(schema + "select setval('clients_client_no_seq', 100)");

    TestProject project = TestProject.init(source, destination).backedUp();
    project.run("restore").refused("note.status_id seems", "note.tax_id seems");
    project
        .edit("      author_id:", "      status_id: none\n      tax_id: none\n      author_id:")
        .ok("restore");

    assertThat(
            destination.one(
                """
        select (select name from "tblAuthors" where "ID" = "AuthorID"), (select name from "tblAuthors" where "ID" = author),
          (select name from clients c where c.client_no = n.client_no), (select name from categories where id = fk_category),
          (select name from wp_users where id = created_by), (select name from categories where id = main_category_id),
          (select name from wp_users where id = userid), sort_order, quantity, status_id, tax_id, clients from note n"""))
        .isEqualTo("nine|nine|nine|nine|seven|nine|nine|9|9|9|9|9");
    assertThat(
            destination.one(
                "select c.name, p.name from categories c join categories p on p.id = c.parent_id"))
        .isEqualTo("five|nine");
    assertThat(
            destination.rows(
                "select c.name, p.name from clients c join client_profile p on client_id = client_no order by 1"))
        .containsExactly("five|five", "nine|nine");
  }

  @Test
  void filesReferToEachOther() {
    Database destination = Database.sqlite(BLOG);

    TestProject.ofFiles(
            destination,
            "author.csv",
            "ID,Name\n2,two\n3,three\n7,seven\n",
            "post.csv",
            "ID,Author ID,Title\n1,2,by two\n2,3,by three\n3,7,by seven\n")
        .backedUp()
        .ok("restore");

    assertThat(destination.rows(JOINED)).isEqualTo(OWN_AUTHORS);
  }

  @Test
  void aLikelyOneStopsEveryWriteUntilTheProjectSays() {
    Database destination = Database.sqlite(BLOG);
    TestProject project =
        TestProject.of(
                Database.sqlite(BLOG + POSTS), destination, "tables:\n  author:\n  post: {}\n")
            .backedUp();

    for (String command : List.of("check", "restore", "delta")) {
      project
          .run(command)
          .refused(
              "post.author_id seems to refer to author", "references: {author_id: author}", "none");
    }
    project
        .edit("post: {}", "post: {fields: {author_id: {sql: \"author_id + 0\"}}}")
        .run("restore")
        .refused("in that field");
    assertThat(destination.number("select count(*) from author")).isZero();

    project
        .edit("fields: {author_id: {sql: \"author_id + 0\"}}", "references: {author_id: none}")
        .ok("restore");
    assertThat(destination.rows("select author_id from post order by id"))
        .containsExactly("2", "3", "7");

    project.edit("references: {author_id: none}", "").ok("undo", "--yes");
    assertThat(destination.number("select count(*) from post")).isZero();
  }

  @Test
  void aNameThatFitsNoTableIsAskedAboutAndNotGuessed() {
    Database destination = Database.sqlite(BLOG.replace("author_id", "writer_id"));
    TestProject project =
        TestProject.init(
                Database.sqlite(BLOG.replace("author_id", "writer_id") + POSTS), destination)
            .backedUp();

    assertThat(project.read("layover.yml"))
        .contains("# Still to be said, in references: {writer_id: author}");
    project.run("restore").refused("post.writer_id seems to refer to author");
  }

  @Test
  void keptKeysNeedNoAnswerUntilRowsAreMerged() {
    TestProject project =
        TestProject.of(
                Database.sqlite(BLOG + POSTS),
                Database.sqlite(BLOG),
                "tables:\n  author: {ids: keep}\n  post:\n")
            .backedUp();
    project.ok("check");

    project.staging().run("update author set row_merged_into = 1 where id = 3");

    project.run("restore").refused("post.author_id seems to refer to author");
  }
}
