package dev.layover.project.answer;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.Problems;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The client's answers about single rows. Every replay applies them after the playbook's
 * statements.
 */
public record RowAnswers(List<RowAnswer> all) {
  public static final String FILE = "answers/rows.yml";

  /** Has the answers that quote a sensitive value, and is kept out of version control. */
  public static final String SENSITIVE_FILE = "answers/sensitive.yml";

  public static final List<String> FILES = List.of(FILE, SENSITIVE_FILE);
  public static final RowAnswers NONE = new RowAnswers(List.of());

  private static final List<String> DECISIONS =
      List.of("keep", "merge_into", "leave_out", "column");
  private static final List<String> KEYS =
      List.of("row", "keep", "merge_into", "leave_out", "column", "was", "value", "seen");

  private static final String HEADER =
      """
      # The client's answers about single rows. layover sheet --load writes this file.
      # To take an answer back, delete its line and run: layover playbook
      """;

  /** Returns those of {@link #FILES} that the project has. */
  public static List<String> filesIn(Project project) {
    return FILES.stream().filter(file -> Files.exists(project.folder().resolve(file))).toList();
  }

  public static RowAnswers read(Project project) {
    List<RowAnswer> answers = new ArrayList<>();
    for (String file : filesIn(project)) {
      String text = TextFiles.read(project.folder().resolve(file));
      if (!text.lines().allMatch(line -> line.matches("\\s*(#.*)?"))) {
        YamlNode root = Yaml.read(text, file);
        root.entries()
            .forEach(
                table ->
                    answers.addAll(
                        Problems.mapAll(
                            root.itemsOf(table.name()),
                            node -> answer(table.name(), node.only(KEYS)))));
      }
    }
    return new RowAnswers(answers);
  }

  /** Returns these answers with some more, which replace those about the same subjects. */
  public RowAnswers with(List<RowAnswer> more) {
    Map<List<Object>, RowAnswer> bySubject = new LinkedHashMap<>();
    Stream.concat(all.stream(), more.stream())
        .forEach(answer -> bySubject.put(answer.subject(), answer));
    return new RowAnswers(List.copyOf(bySubject.values()));
  }

  public Map<String, List<RowAnswer>> byTable() {
    return all.stream()
        .collect(Collectors.groupingBy(RowAnswer::table, LinkedHashMap::new, Collectors.toList()));
  }

  /** Returns the text of one of {@link #FILES}. */
  public String yaml(String file) {
    StringBuilder yaml = new StringBuilder(HEADER);
    new RowAnswers(all.stream().filter(answer -> answer.place().file().equals(file)).toList())
        .byTable()
        .forEach(
            (table, answers) -> {
              yaml.append(YamlText.scalar(table)).append(":\n");
              answers.forEach(
                  answer ->
                      yaml.append("  - {row: ")
                          .append(keyText(answer.row()))
                          .append(", ")
                          .append(text(answer.decision()))
                          .append(
                              answer.seen().isEmpty() ? "" : ", seen: " + valueText(answer.seen()))
                          .append("}\n"));
            });
    return yaml.toString();
  }

  private static RowAnswer answer(String table, YamlNode node) {
    YamlNode given =
        node.oneOf(DECISIONS)
            .orElseThrow(
                () ->
                    node.place()
                        .refuse(
                            "an answer needs one of the keys "
                                + String.join(", ", DECISIONS)
                                + "."));
    RowAnswer.Decision decision =
        switch (given.name()) {
          case "keep" -> new RowAnswer.Keep();
          case "merge_into" -> new RowAnswer.Merge(key(given));
          case "leave_out" -> new RowAnswer.LeaveOut(given.textOrEmpty());
          default ->
              new RowAnswer.Correct(
                  given.text(), node.get("was").textOrNull(), node.get("value").textOrNull());
        };
    return new RowAnswer(
        table,
        key(node.get("row")),
        requireNonNullElse(node.textOf("seen"), ""),
        decision,
        node.place());
  }

  private static Map<String, String> key(YamlNode node) {
    Map<String, String> key = new TreeMap<>();
    node.entries().forEach(part -> key.put(part.name(), part.textOrEmpty()));
    if (key.isEmpty()) {
      throw node.place().refuse("\"" + node.name() + "\" needs a row's key, as in {id: 17}.");
    }
    return key;
  }

  private static String text(RowAnswer.Decision decision) {
    if (decision instanceof RowAnswer.Merge merge) {
      return "merge_into: " + keyText(merge.into());
    }
    if (decision instanceof RowAnswer.Correct correct) {
      return "column: "
          + YamlText.scalar(correct.column())
          + ", was: "
          + valueText(correct.was())
          + ", value: "
          + valueText(correct.value());
    }
    return decision instanceof RowAnswer.LeaveOut leave
        ? "leave_out: " + valueText(leave.reason())
        : "keep: true";
  }

  private static String keyText(Map<String, String> key) {
    return key.entrySet().stream()
        .map(part -> YamlText.scalar(part.getKey()) + ": " + valueText(part.getValue()))
        .collect(joining(", ", "{", "}"));
  }

  private static String valueText(@Nullable String value) {
    return value == null ? "null" : YamlText.quoted(value);
  }
}
