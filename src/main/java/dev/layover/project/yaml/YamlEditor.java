package dev.layover.project.yaml;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Changes some entries of a YAML text, and leaves the rest as it is, with its comments. A map in
 * braces that gets a new entry is rewritten with a line for each. A path lists the keys that lead
 * to an entry.
 */
public final class YamlEditor {
  /**
   * Starts a comment that holds an open proposal. Deleting the mark turns the line into an entry.
   */
  public static final String PROPOSAL = "#? ";

  /** What to do with one entry and those under it. */
  private static final class Change {
    final Map<String, Change> children = new LinkedHashMap<>();
    final List<String> proposals = new ArrayList<>();
    @Nullable String value;
    boolean removes;

    /** New texts for the items of a list, by position. An empty one removes its item. */
    final NavigableMap<Integer, String> items = new TreeMap<>();

    boolean adds() {
      return value != null
          || !proposals.isEmpty()
          || !items.isEmpty()
          || children.values().stream().anyMatch(Change::adds);
    }
  }

  private record Replacement(int start, int end, String text) {}

  private final YamlSource source;
  private final Predicate<String> isOutdated;
  private final Change root = new Change();
  private final Map<List<String>, Predicate<String>> cleared = new LinkedHashMap<>();

  /** {@code isOutdated} tells the comments that go when their entry is changed. Others are kept. */
  public YamlEditor(String text, Predicate<String> isOutdated) {
    source = new YamlSource(text);
    this.isOutdated = isOutdated;
  }

  /** Gives an entry a value, which is YAML on one line and may end in a comment. */
  public void set(List<String> path, String value) {
    changeAt(path).value = value;
  }

  public void remove(List<String> path) {
    changeAt(path).removes = true;
  }

  /**
   * Gives an item of a list a value on one line, or for an empty text removes it. A position past
   * the end adds one.
   */
  public void setItem(List<String> path, int position, String value) {
    changeAt(path).items.put(position, value);
  }

  /** Adds a line that starts with {@link #PROPOSAL} below the entries of a map. */
  public void propose(List<String> path, String line) {
    changeAt(path).proposals.add(YamlText.comment(line));
  }

  /** Removes those of an entry's proposals whose text after the mark passes a test. */
  public void clearProposals(List<String> path, Predicate<String> test) {
    cleared.merge(path, test, Predicate::or);
  }

  /** Returns the path of an entry under another. */
  public static List<String> append(List<String> path, String key) {
    return Stream.concat(path.stream(), Stream.of(key)).toList();
  }

  /** Returns whether an entry was a map with a line for each key. */
  public boolean isBlock(List<String> path) {
    return source.find(path).filter(entry -> source.isBlock(entry.getValueNode())).isPresent();
  }

  /** Returns whether the text had an entry before any change. */
  public boolean has(List<String> path) {
    return source.find(path).isPresent();
  }

  /** Returns the comment on the line of an entry's key, or "" if there is none. */
  public String commentOf(List<String> path) {
    return source
        .find(path)
        .map(
            entry ->
                String.join(
                    " ", source.comments(source.start(entry), source.lineEnd(source.start(entry)))))
        .orElse("");
  }

  /** Returns the text with all changes made. */
  public String text() {
    List<Replacement> removals = new ArrayList<>();
    cleared.forEach(
        (path, test) ->
            source
                .find(path)
                .ifPresent(
                    entry ->
                        source
                            .commentLines(
                                source.start(entry),
                                source.nextContent(source.end(entry.getValueNode())),
                                comment ->
                                    comment.startsWith(PROPOSAL)
                                        && test.test(comment.substring(PROPOSAL.length())))
                            .forEach(
                                start ->
                                    removals.add(
                                        new Replacement(
                                            source.lineStart(start),
                                            source.nextLine(start),
                                            "")))));
    YamlEditor rest = removals.isEmpty() ? this : new YamlEditor(replaced(removals), isOutdated);
    return rest.applied(root);
  }

  private String applied(Change change) {
    if (!source.isBlock(source.root())) {
      int start = source.start(source.root());
      int end = source.end(source.root());
      String comments =
          source.comments(start, end).stream().map(comment -> comment + "\n").collect(joining());
      return replaced(
          List.of(new Replacement(start, end, comments + expanded(source.root(), change, ""))));
    }
    List<Replacement> replacements = new ArrayList<>();
    edit((MappingNode) source.root(), change, replacements);
    return replaced(replacements);
  }

  private void edit(MappingNode map, Change change, List<Replacement> replacements) {
    String indent = " ".repeat(map.getValue().get(0).getKeyNode().getStartMark().getColumn());
    Map<String, Change> added = new LinkedHashMap<>(change.children);
    for (NodeTuple entry : map.getValue()) {
      Change own = added.remove(YamlSource.keyOf(entry));
      if (own != null
          && own.value == null
          && !own.removes
          && source.isBlock(entry.getValueNode())) {
        edit((MappingNode) entry.getValueNode(), own, replacements);
      } else if (own != null
          && !own.items.isEmpty()
          && entry.getValueNode() instanceof SequenceNode list
          && list.getFlowStyle() == DumperOptions.FlowStyle.BLOCK) {
        own.items.forEach(
            (position, value) -> replacements.add(rewrittenItem(list, position, value)));
      } else if (own != null) {
        replacements.add(rewritten(entry, own, indent));
      }
    }
    int end = source.nextLine(source.end(map) - 1);
    replacements.add(new Replacement(end, end, additions(added, change.proposals, indent)));
  }

  /** The item's comments stay, on lines of their own. */
  private Replacement rewrittenItem(SequenceNode list, int position, String value) {
    String indent = " ".repeat(list.getStartMark().getColumn());
    boolean isNew = position >= list.getValue().size();
    Node item = isNew ? list : list.getValue().get(position);
    int end = source.nextLine(source.end(item) - 1);
    int start = isNew ? end : source.dashLine(item);
    return new Replacement(
        start,
        end,
        source.comments(start, end).stream()
                .map(comment -> indent + comment + "\n")
                .collect(joining())
            + (value.isEmpty() ? "" : indent + "- " + value + "\n"));
  }

  private String listed(@Nullable Node old, Change change, String indent) {
    NavigableMap<Integer, String> items = new TreeMap<>();
    if (old instanceof SequenceNode list) {
      list.getValue().forEach(item -> items.put(items.size(), source.withoutComments(item)));
    }
    items.putAll(change.items);
    return items.values().stream()
        .filter(item -> !item.isEmpty())
        .map(item -> indent + "- " + item + "\n")
        .collect(joining());
  }

  /**
   * The entry's comments move to lines of their own above it, except one that can stay in place.
   */
  private Replacement rewritten(NodeTuple entry, Change change, String indent) {
    int start = source.lineStart(source.start(entry));
    int end =
        source.nextLine(
            Math.max(source.end(entry.getKeyNode()), source.end(entry.getValueNode())) - 1);
    List<String> comments =
        source.comments(start, end).stream().filter(isOutdated.negate()).toList();
    String lines = lines(source.raw(entry.getKeyNode()), entry.getValueNode(), change, indent);
    if (comments.size() == 1
        && !lines.isEmpty()
        && !lines.lines().findFirst().orElseThrow().contains("#")) {
      int lineEnd = lines.indexOf('\n');
      return new Replacement(
          start,
          end,
          lines.substring(0, lineEnd) + "  " + comments.get(0) + lines.substring(lineEnd));
    }
    return new Replacement(
        start,
        end,
        comments.stream().map(comment -> indent + comment + "\n").collect(joining()) + lines);
  }

  private String lines(String key, @Nullable Node old, @Nullable Change change, String indent) {
    if (change == null
        || (change.value == null
            && !change.removes
            && !change.adds()
            && !(old instanceof MappingNode))) {
      return old == null ? "" : indent + (key + ": " + source.withoutComments(old)).strip() + "\n";
    }
    if (change.value != null) {
      return indent + key + ": " + change.value + "\n";
    }
    return change.removes ? "" : indent + key + ":\n" + expanded(old, change, indent + "  ");
  }

  private String expanded(@Nullable Node old, Change change, String indent) {
    if (!change.items.isEmpty()) {
      return listed(old, change, indent);
    }
    StringBuilder lines = new StringBuilder();
    Map<String, Change> added = new LinkedHashMap<>(change.children);
    if (old instanceof MappingNode map) {
      map.getValue()
          .forEach(
              entry ->
                  lines.append(
                      lines(
                          source.raw(entry.getKeyNode()),
                          entry.getValueNode(),
                          added.remove(YamlSource.keyOf(entry)),
                          indent)));
    }
    return lines + additions(added, change.proposals, indent);
  }

  private String additions(Map<String, Change> added, List<String> proposals, String indent) {
    StringBuilder lines = new StringBuilder();
    added.forEach((key, change) -> lines.append(lines(YamlText.scalar(key), null, change, indent)));
    proposals.forEach(line -> lines.append(indent).append(PROPOSAL).append(line).append('\n'));
    return lines.toString();
  }

  /** Replacements at one place are made in the order given. */
  private String replaced(List<Replacement> replacements) {
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (Replacement each :
        replacements.stream().sorted(Comparator.comparingInt(Replacement::start)).toList()) {
      text.append(source.text(), done, each.start())
          .append(each.text().replace("\n", source.newline()));
      done = each.end();
    }
    return text.append(source.text().substring(done)).toString();
  }

  private Change changeAt(List<String> path) {
    Change change = root;
    for (String key : path) {
      change = change.children.computeIfAbsent(key, same -> new Change());
    }
    return change;
  }
}
