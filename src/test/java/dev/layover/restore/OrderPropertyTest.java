package dev.layover.restore;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The ordering rules over random forests, groups and failures, under real threads. */
class OrderPropertyTest {
  private record Node(int id, int owner, int group, int above, boolean bad) {
    String name() {
      return "n" + id + (bad ? "!" : "");
    }
  }

  @Property(tries = 12, seed = "20240229", shrinking = net.jqwik.api.ShrinkingMode.OFF)
  void everyRuleHolds(@ForAll long seed) {
    Random random = new Random(seed);
    Map<Integer, Node> nodes = forest(random);
    int badOwner = 1 + random.nextInt(12);
    Database destination =
        Database.postgres(
            """
        create table owners (id serial primary key, name text check (name not like '%!'));
        create table nodes (id serial primary key, owner_id int not null references owners, above_id int references nodes, name text check (name not like '%!'))""");
    Database source =
        Database.sqlite(
            "create table owners (id integer primary key, name); create table nodes (id integer primary key, owner_id, above_id, name, lot);"
                + IntStream.rangeClosed(1, 8)
                    .mapToObj(
                        i ->
                            "insert into owners values ("
                                + i
                                + ", 'o"
                                + i
                                + (i == badOwner ? "!" : "")
                                + "');")
                    .collect(joining())
                + nodes.values().stream()
                    .map(
                        node ->
                            "insert into nodes values (%d, %d, nullif(%d, 0), '%s', %d);"
                                .formatted(
                                    node.id(),
                                    node.owner(),
                                    node.above(),
                                    node.name(),
                                    node.group()))
                    .collect(joining()));
    TestProject project =
        TestProject.init(source, destination)
            .set("chunk_rows: " + (1 + random.nextInt(8)))
            .backedUp();
    project.staging().run("update nodes set batch_group = lot");
    Recording recording = new Recording();

    int status =
        project
            .through(recording.connectors(1))
            .run("restore", "--threads", Integer.toString(2 + random.nextInt(6)))
            .status();

    Predicate<Node> sent = node -> isSent(node, nodes, badOwner);
    List<Node> tried = nodes.values().stream().filter(sent).toList();
    assertThat(recording.names().stream().filter(name -> name.startsWith("n")))
        .containsExactlyInAnyOrderElementsOf(tried.stream().map(Node::name).toList());
    assertOrder(tried, nodes, recording);
    Predicate<Node> created = sent.and(node -> !node.bad());
    assertThat(status).isEqualTo(badOwner > 8 && nodes.values().stream().allMatch(created) ? 0 : 1);
    assertThat(
            destination.rows(
                "select n.name, o.name, a.name from nodes n join owners o on o.id = n.owner_id left join nodes a on a.id = n.above_id"))
        .containsExactlyInAnyOrderElementsOf(
            nodes.values().stream()
                .filter(created)
                .map(
                    node ->
                        node.name()
                            + "|o"
                            + node.owner()
                            + "|"
                            + (node.above() > 0 && created.test(nodes.get(node.above()))
                                ? "n" + node.above()
                                : "∅"))
                .toList());
    assertThat(project.staging().rows("select batch_number from nodes order by id"))
        .isEqualTo(nodes.values().stream().map(node -> created.test(node) ? "10" : "1").toList());
  }

  private static void assertOrder(List<Node> tried, Map<Integer, Node> nodes, Recording recording) {
    List<String> order = recording.names();
    for (Node a : tried) {
      Recording.Chunk first = recording.chunkOf(a.name());
      assertThat(first.start).isGreaterThan(recording.chunkOf("o" + a.owner()).end);
      for (Node b : tried) {
        Recording.Chunk second = recording.chunkOf(b.name());
        if (a.group() < b.group() || (a.group() == b.group() && b.above() == a.id())) {
          assertThat(first.end).as("%s ends before %s starts", a, b).isLessThan(second.start);
        }
        if (a.owner() == b.owner() && !first.equals(second)) {
          assertThat(first.end < second.start || second.end < first.start)
              .as("%s and %s are not in flight together", a, b)
              .isTrue();
        }
        if (a.group() == b.group() && level(a, nodes) == level(b, nodes)) {
          if (a.owner() == b.owner() && a.id() < b.id()) {
            assertThat(second.thread).isSameAs(first.thread);
            assertThat(order.indexOf(a.name())).isLessThan(order.indexOf(b.name()));
          }
          // A blocked row counts toward its family but never shows, so only a family's first row
          // can be placed.
          if (family(a, nodes).size() > family(b, nodes).size()
              && family(a, nodes).get(0).equals(a)) {
            assertThat(order.indexOf(a.name()))
                .as("the larger family of %s starts before %s", a, b)
                .isLessThan(order.indexOf(b.name()));
          }
        }
      }
    }
  }

  private static Map<Integer, Node> forest(Random random) {
    List<Integer> ids =
        new ArrayList<>(IntStream.rangeClosed(1, 20 + random.nextInt(50)).boxed().toList());
    Collections.shuffle(ids, random);
    int groups = 1 + random.nextInt(3);
    double linked = random.nextInt(3) * 0.3;
    double failing = random.nextInt(3) * 0.05;
    Map<Integer, Node> nodes = new TreeMap<>();
    for (int i = 0; i < ids.size(); i++) {
      int above = i > 0 && random.nextDouble() < linked ? ids.get(random.nextInt(i)) : 0;
      nodes.put(
          ids.get(i),
          new Node(
              ids.get(i),
              1 + (int) (8 * Math.pow(random.nextDouble(), 2)),
              random.nextInt(groups),
              above,
              random.nextDouble() < failing));
    }
    return nodes;
  }

  private static boolean isSent(Node node, Map<Integer, Node> nodes, int badOwner) {
    Node above = nodes.get(node.above());
    return node.owner() != badOwner
        && (above == null
            || above.group() > node.group()
            || (!above.bad() && isSent(above, nodes, badOwner)));
  }

  private static int level(Node node, Map<Integer, Node> nodes) {
    Node above = nodes.get(node.above());
    return above != null && above.group() == node.group() ? 1 + level(above, nodes) : 0;
  }

  private static List<Node> family(Node node, Map<Integer, Node> nodes) {
    return nodes.values().stream()
        .filter(
            other ->
                other.owner() == node.owner()
                    && other.group() == node.group()
                    && level(other, nodes) == level(node, nodes))
        .toList();
  }
}
