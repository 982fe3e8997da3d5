package dev.layover.project;

import dev.layover.connector.FileOptions;
import dev.layover.connector.Filter;
import dev.layover.connector.Request;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a table takes from its sources.
 *
 * @param sources each connection, with how to read it if it is a file
 * @param limit the most rows from each, or {@link Request#ALL}
 */
public record Supply(Map<String, FileOptions> sources, @Nullable Filter filter, long limit) {
  static final Supply NOTHING = new Supply(Map.of(), null, Request.ALL);

  /** Whether it leaves rows out. */
  public boolean isPartial() {
    return filter != null || limit != Request.ALL;
  }

  static Supply read(Node table, List<ConnectionSpec> connections) {
    Map<String, FileOptions> sources = new LinkedHashMap<>();
    connections.forEach(
        connection -> sources.put(connection.name(), fileOptions(table, connection.encoding())));
    return new Supply(
        sources,
        table
            .find("filter")
            .map(node -> FilterParser.parse(node.expression(), node.place()::refuse))
            .orElse(null),
        table.find("limit").map(node -> node.positive(1L << 40)).orElse(Request.ALL));
  }

  private static FileOptions fileOptions(Node table, Charset encoding) {
    FileOptions options =
        new FileOptions(
            table.find("encoding").map(Node::charset).orElse(encoding),
            table.find("separator").map(Node::character).orElse(null),
            table
                .find("quote")
                .map(node -> node.isNone() ? FileOptions.NO_QUOTE : node.character())
                .orElse('"'),
            table.find("escape").map(node -> node.choice(FileOptions.Escape.class)).orElse(null),
            table
                .find("header_line")
                .map(node -> node.isNone() ? 0 : (int) node.positive(1_000_000))
                .orElse(null),
            table.find("header_rows").map(node -> (int) node.positive(20)).orElse(null),
            table
                .find("footer_lines")
                .map(
                    node ->
                        node.isNone() || node.text().equals("0") ? 0 : (int) node.positive(1_000))
                .orElse(null),
            table.textOf("null_text"),
            table
                .find("error_cells")
                .map(node -> node.choice(FileOptions.Errors.class))
                .orElse(null),
            Spellings.read(table).decimalMark().containsValue(","));
    if (Objects.equals(options.separator(), options.quote())) {
      throw table
          .get("separator")
          .place()
          .refuse("\"separator\" and \"quote\" must be different characters.");
    }
    return options;
  }
}
