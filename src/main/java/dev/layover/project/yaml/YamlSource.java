package dev.layover.project.yaml;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.comments.CommentType;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.CommentToken;
import org.yaml.snakeyaml.tokens.Token;

/** A valid YAML text, with the places of its nodes and comments as offsets into it. */
final class YamlSource {
  private final String text;
  private final String newline;
  private final Node root;

  /** The offset of each code point, by which the parser counts. */
  private final int[] offsets;

  private final NavigableMap<Integer, String> comments = new TreeMap<>();

  YamlSource(String given) {
    newline = given.contains("\r\n") ? "\r\n" : "\n";
    text = given.endsWith("\n") ? given : given + newline;
    offsets =
        IntStream.rangeClosed(0, text.length())
            .filter(i -> i == text.length() || !Character.isLowSurrogate(text.charAt(i)))
            .toArray();
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    root =
        new Composer(new ParserImpl(new StreamReader(text), options), new Resolver(), options)
            .getSingleNode();
    ScannerImpl scanner = new ScannerImpl(new StreamReader(text), options.setProcessComments(true));
    while (!scanner.checkToken(Token.ID.StreamEnd)) {
      if (scanner.getToken() instanceof CommentToken comment
          && comment.getCommentType() != CommentType.BLANK_LINE) {
        comments.put(offsets[comment.getStartMark().getIndex()], "#" + comment.getValue());
      }
    }
  }

  String text() {
    return text;
  }

  String newline() {
    return newline;
  }

  Node root() {
    return root;
  }

  static String keyOf(NodeTuple entry) {
    return ((ScalarNode) entry.getKeyNode()).getValue();
  }

  Optional<NodeTuple> find(List<String> path) {
    Optional<NodeTuple> entry = Optional.empty();
    Node node = root;
    for (String key : path) {
      entry =
          node instanceof MappingNode map
              ? map.getValue().stream().filter(each -> keyOf(each).equals(key)).findFirst()
              : Optional.empty();
      if (entry.isEmpty()) {
        break;
      }
      node = entry.get().getValueNode();
    }
    return entry;
  }

  /** Returns whether the node is a map with a line for each entry. */
  boolean isBlock(Node node) {
    return node instanceof MappingNode map && map.getFlowStyle() == DumperOptions.FlowStyle.BLOCK;
  }

  int start(NodeTuple entry) {
    return start(entry.getKeyNode());
  }

  int start(Node node) {
    return offsets[node.getStartMark().getIndex()];
  }

  /**
   * Returns where a node's last value ends. The parser's own end of a block is at the next token.
   */
  int end(Node node) {
    if (isBlock(node)) {
      List<NodeTuple> entries = ((MappingNode) node).getValue();
      return end(entries.get(entries.size() - 1).getValueNode());
    }
    if (node instanceof SequenceNode list && list.getFlowStyle() == DumperOptions.FlowStyle.BLOCK) {
      return end(list.getValue().get(list.getValue().size() - 1));
    }
    return offsets[node.getEndMark().getIndex()];
  }

  String raw(Node node) {
    return text.substring(start(node), end(node));
  }

  /** Returns a value from within braces, on one line. */
  String withoutComments(Node node) {
    StringBuilder value = new StringBuilder(raw(node));
    comments
        .subMap(start(node), true, end(node), false)
        .descendingMap()
        .forEach(
            (at, comment) -> value.delete(at - start(node), at - start(node) + comment.length()));
    return value.toString().replaceAll("\\h*\\R\\s*", " ");
  }

  List<String> comments(int start, int end) {
    return List.copyOf(comments.subMap(start, end).values());
  }

  /** Returns the offsets of the comments that pass a test and have their lines to themselves. */
  List<Integer> commentLines(int start, int end, Predicate<String> test) {
    return comments.subMap(start, end).entrySet().stream()
        .filter(
            comment ->
                test.test(comment.getValue())
                    && text.substring(lineStart(comment.getKey()), comment.getKey()).isBlank())
        .map(Map.Entry::getKey)
        .toList();
  }

  int lineStart(int offset) {
    return text.lastIndexOf('\n', offset - 1) + 1;
  }

  /** Returns the start of the line that has the dash of a list's item. */
  int dashLine(Node item) {
    int line = lineStart(start(item));
    while (!text.substring(line, lineEnd(line)).stripLeading().startsWith("-")) {
      line = lineStart(line - 1);
    }
    return line;
  }

  int lineEnd(int offset) {
    return text.indexOf('\n', offset);
  }

  int nextLine(int offset) {
    return lineEnd(offset) + 1;
  }

  /** Returns the start of the first line after a value that is neither blank nor a comment. */
  int nextContent(int valueEnd) {
    int line = nextLine(valueEnd - 1);
    while (line < text.length() && text.substring(line, lineEnd(line)).matches("(?s)\\s*(#.*)?")) {
      line = nextLine(line);
    }
    return line;
  }
}
