package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.Problems;
import dev.layover.text.Messages;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's variables, rules, scripts and error limit. Scripts are paths relative to the project's
 * folder.
 *
 * @param timeout the limit for one run of a chunk script, one hook, or one formula over one chunk
 * @param maxErrors the number of failed rows that stops the run, or {@link Long#MAX_VALUE}
 */
public record RowLogicSpec(
    List<ValueSpec.Named> variables,
    List<Rule> rules,
    @Nullable String script,
    @Nullable String preInsert,
    @Nullable String postInsert,
    Duration timeout,
    long maxErrors) {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

  static final RowLogicSpec NONE =
      new RowLogicSpec(List.of(), List.of(), null, null, null, DEFAULT_TIMEOUT, Long.MAX_VALUE);
  static final List<String> RULE_KEYS = List.of("check", "sql", "otherwise", "name", "message");

  /**
   * A condition that each row must satisfy.
   *
   * @param label the rule's name in a sentence
   * @param message the message for a row that breaks the rule
   */
  public record Rule(
      YamlLocation location, String label, ValueSpec test, Otherwise otherwise, String message) {}

  /** What happens to a row that breaks a rule. */
  public enum Otherwise {
    ERROR,
    SKIP,
    WARN
  }

  static RowLogicSpec read(YamlNode table) {
    Problems problems = new Problems();
    RowLogicSpec logic =
        new RowLogicSpec(
            problems.map(
                table.entriesOf("variables"),
                node ->
                    new ValueSpec.Named(
                        node.place(),
                        ValueReader.variableName(node),
                        ValueReader.read(node.isMap() ? node.only(ValueReader.KEYS) : node))),
            problems.map(table.itemsOf("rules"), RowLogicSpec::rule),
            table.textOf("script"),
            table.textOf("pre_insert"),
            table.textOf("post_insert"),
            problems.attempt(() -> timeout(table)).orElse(DEFAULT_TIMEOUT),
            problems.attempt(() -> maxErrors(table)).orElse(Long.MAX_VALUE));
    problems.throwIfAny();
    return logic;
  }

  static Duration timeout(YamlNode owner) {
    return owner
        .find("timeout")
        .map(node -> node.duration(Duration.ofSeconds(1), Duration.ofHours(1)))
        .orElse(DEFAULT_TIMEOUT);
  }

  static long maxErrors(YamlNode owner) {
    boolean stops =
        owner
            .find("on_error")
            .map(node -> node.choice(List.of("continue", "stop")).equals("stop"))
            .orElse(false);
    long most =
        owner.find("max_errors").map(node -> node.positive(1L << 40)).orElse(Long.MAX_VALUE);
    return stops ? 1 : most;
  }

  private static Rule rule(YamlNode node) {
    YamlNode test =
        node.only(RULE_KEYS)
            .oneOf(List.of("check", "sql"))
            .orElseThrow(
                () -> node.place().refuse("a rule needs \"check:\" with a formula, or \"sql:\"."));
    String text = test.expression();
    String label =
        "the rule \""
            + Messages.brief(
                requireNonNullElse(node.textOf("name"), text.strip().replaceAll("\\s+", " ")), 120)
            + "\"";
    return new Rule(
        node.place(),
        label,
        test.name().equals("sql") ? new ValueSpec.Expression(text) : new ValueSpec.Formula(text),
        node.find("otherwise")
            .map(choice -> choice.choice(Otherwise.class))
            .orElse(Otherwise.ERROR),
        requireNonNullElse(node.textOf("message"), label + " is not met"));
  }
}
