package dev.layover.connector.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

class XmlFilesTest {
  private static final String CLIENTS =
      """
      <?xml version="1.0" encoding="UTF-8"?>
      <export xmlns="urn:firm" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" made="2024-01-01">
        <xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema"><xsd:element name="a"/><xsd:element name="b"/></xsd:schema>
        <clients>
          <client>
            <matters>
              <matter><title>Will</title><tag>a</tag><tag>b</tag></matter>
              <matter><title><![CDATA[Sale <1>]]></title><tag>c</tag></matter>
            </matters>
            <id>7</id><name>Ann &amp; Co</name><address kind="home"><town>Leeds</town></address>
          </client>
          <client><id>8</id><name xsi:nil="true"/><matters><matter><title>Will</title><tag>d</tag></matter></matters></client>
        </clients>
      </export>""";

  @Test
  void repeatedElementsAreRowsUnderTheirOwnParents() {
    Database fresh =
        Database.postgres(
            """
        create table client (id serial primary key, name text, address_kind text, address_town text);
        create table matter (id serial primary key, client_id int, title text); create table tag (id serial primary key, matter_id int, value text)""");
    TestProject project =
        TestProject.ofFiles(fresh, "firm.xml", CLIENTS)
            .edit("omit: [matter_digest]", "fields: {matter_id: matter_digest}");

    assertThat(project.ok("backup").err()).contains("not read: /@made");
    project.ok("restore");

    assertThat(
            fresh.rows(
                "select name, address_kind, address_town, title, value from tag join matter m on m.id = matter_id join client c on c.id = client_id order by value"))
        .containsExactly(
            "Ann & Co|home|Leeds|Will|a",
            "Ann & Co|home|Leeds|Will|b",
            "Ann & Co|home|Leeds|Sale <1>|c",
            "∅|∅|∅|Will|d");
  }

  @Test
  void aRowWithNoIdKeepsItsKeyWhenAnotherIsPutBeforeIt() {
    TestProject project = TestProject.ofFiles(Database.sqlite(""), "firm.xml", CLIENTS).backedUp();
    List<String> before = project.staging().rows("select digest, title from matter");

    project
        .write(
            "in/firm.xml",
            CLIENTS.replaceFirst("<matter>", "<matter><title>New</title></matter><matter>"))
        .backedUp();

    assertThat(project.staging().rows("select digest, title from matter where row_gone is null"))
        .hasSize(4)
        .containsAll(before);
  }

  @Test
  void aRestoredRowWithNoIdIsNotCreatedAgainWhenItChanges() {
    String orders =
        "<orders><order><who>Ann</who><line>a</line><line>b</line></order><order><who>Bob</who><line>c</line></order></orders>";
    Database destination =
        Database.sqlite("create table orders (id integer primary key, who text)");
    TestProject project = TestProject.ofFiles(destination, "shop.xml", orders);
    project.ok("delta");

    project
        .write("in/shop.xml", orders.replace("Ann", "Anne"))
        .run("delta")
        .refused("gives them no id");

    assertThat(destination.rows("select who from orders order by 1")).containsExactly("Ann", "Bob");
  }

  @Test
  void rowsWithTheSameValuesKeepTheirOwnChildren() {
    String first = "<home><town>Leeds</town><person>Ann</person><person>Al</person></home>";
    String rest =
        "<home><town>Leeds</town><person>Bob</person><person>Bea</person></home><home><town>York</town></home></export>";
    TestProject project =
        TestProject.ofFiles(Database.sqlite(""), "firm.xml", "<export>" + first + rest).backedUp();

    project.write("in/firm.xml", "<export>" + rest).backedUp();

    assertThat(
            project
                .staging()
                .rows(
                    "select value from person join home h on digest = home_digest where h.row_gone is null"))
        .containsExactlyInAnyOrder("Bob", "Bea");
    assertThat(project.staging().rows("select row_id from home where row_gone is not null"))
        .containsExactly("1");
  }

  @Test
  void anEnvelopeIsNoParent() {
    String export = CLIENTS.replace("<clients>", "<clients at='10:00'>");
    TestProject project = TestProject.ofFiles(Database.sqlite(""), "firm.xml", export).backedUp();

    project.write("in/firm.xml", export.replace("10:00", "11:00")).backedUp();

    assertThat(
            project
                .staging()
                .one(
                    "select count(*), count(row_gone) from (select row_gone from client union all select row_gone from matter union all select row_gone from tag) r"))
        .isEqualTo("9|0");
  }

  @Test
  void aTextKeepsItsMarkup() {
    TestProject project =
        TestProject.ofFiles(
            Database.sqlite(""),
            "firm.xml",
            "<a><note><body lang='en'>Call <b class='x'>Ann</b> &amp; <i>the</i> <i>bank</i></body></note><note><body>Pay</body></note></a>");

    assertThat(
            project.backedUp().staging().rows("select body, body_lang from note order by row_id"))
        .containsExactly("Call <b class=\"x\">Ann</b> &amp; <i>the</i> <i>bank</i>|en", "Pay|∅");
  }

  @Test
  void anElementThatStartsToRepeatIsNotPassedOverInSilence() {
    TestProject project =
        TestProject.ofFiles(
                Database.sqlite("create table client (id integer primary key, phone text)"),
                "c.xml",
                "<a><client><id>1</id><phone>1</phone></client></a>")
            .backedUp();

    project.write("in/c.xml", "<a><client><id>1</id><phone>1</phone><phone>2</phone></client></a>");

    assertThat(project.run("backup").err()).contains("tables of their own: phone");
    project.run("restore").refused("nowhere to send phone_count");
  }

  @Test
  void noEntityIsLookedUpAndABrokenFileNamesItsLine() {
    TestProject project =
        new TestProject(Scratch.folder()).write("other.txt", "not for the export");
    project
        .write(
            "layover.yml", "connections:\n  old: t.xml\nsource: old\ntables: {t: {from: t.xml}}\n")
        .withSharedStaging();

    project
        .write(
            "t.xml",
            "<!DOCTYPE a [<!ENTITY e SYSTEM '"
                + project.folder.resolve("other.txt").toUri()
                + "'>]>\n<a><t><v>&e;</v></t></a>")
        .run("backup")
        .refused("t.xml line 2", "entity");
    project
        .write("t.xml", "<a>\n<t><v>1</v></t>\n<t><v>2</t></a>")
        .run("backup")
        .refused("t.xml line 3", "well-formed");
    assertThat(project.staging().one("select to_regclass('stage.t')")).isEqualTo("∅");

    project.write("t.xml", "<!DOCTYPE a SYSTEM 'missing.dtd'><a><t><v>1</v></t></a>").ok("backup");
    assertThat(project.staging().one("select v from t")).isEqualTo("1");
  }
}
