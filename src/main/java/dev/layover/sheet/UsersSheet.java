package dev.layover.sheet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.profile.ColumnRoles;
import dev.layover.project.TableSpec;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlText;
import dev.layover.review.Redactor;
import dev.layover.run.RefusedException;
import dev.layover.setup.app.Samples;
import dev.layover.staging.table.RowConditions;
import dev.layover.suggest.DestinationReader;
import dev.layover.text.Digest;
import dev.layover.text.Names;
import dev.layover.text.Spreadsheet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Asks which of the destination's users each of the source's is. The answers go into the table's
 * {@code match:}.
 */
final class UsersSheet implements Sheet {
  private static final String CREATE = "Create a new user";
  private static final String CHOICE = "choice ";
  private static final Pattern USERS =
      Pattern.compile(
          "(?i)(.*[\\W_])?(users?|staff|employees?|agents?|logins?|(staff|team)_members?)(\\.json)?");
  private static final List<String> IDENTIFIERS =
      List.of("(?i).*e_?mail.*|mail", "(?i).*(login|user_?name).*");

  /**
   * The choices of one table's questions. {@code byLabelOrValue} gives the value that identifies
   * each, in any letter case.
   */
  private record Users(Question shared, List<String> labels, Map<String, String> byLabelOrValue) {
    static Users of(Question shared) {
      Map<String, String> choices = shared.factsUnder(CHOICE);
      if (shared.fact("creates").equals("true")) {
        choices.put(CREATE, CREATE);
      }
      Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      all.putAll(choices);
      choices.values().forEach(value -> all.put(value, value));
      return new Users(shared, List.copyOf(choices.keySet()), all);
    }
  }

  @Override
  public void ask(SheetContext context, List<TableSpec> tables, Questionnaire workbook) {
    List<TableSpec> restored =
        context.restored(tables).stream().filter(spec -> !spec.isAttachmentTable()).toList();
    List<TableSpec> users =
        restored.size() == 1
            ? restored
            : restored.stream()
                .filter(
                    spec ->
                        USERS.matcher(spec.to()).matches() || USERS.matcher(spec.name()).matches())
                .toList();
    if (users.isEmpty()) {
      throw new RefusedException(
          "No table that is restored is named like a table of users. Name it, as in: layover sheet users TABLE -o users.xlsx");
    }
    context
        .mappings()
        .apply(users.stream().map(TableSpec::name).toList())
        .forEach(mapping -> addTable(context, mapping, workbook));
  }

  private static void addTable(SheetContext context, Mapping mapping, Questionnaire workbook) {
    Mapping.Field by = matchField(mapping);
    TableSpec.Match match = mapping.spec().match();
    Map<String, String> choices = destinationUsers(context, mapping, by.name());
    Map<String, String> labels = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    choices.forEach((label, value) -> labels.put(value, label));
    Records records = new Records(context, Records.referencesOf(context), mapping.name());
    List<Map.Entry<Long, String>> rows =
        context
            .sql()
            .list(
                "select row_id, coalesce(("
                    + by.planSql()
                    + ")::text, '') from "
                    + mapping.staged().stage()
                    + " where "
                    + RowConditions.WANTED
                    + " order by 1 limit "
                    + workbook.room(),
                row -> Map.entry(row.getLong(1), row.getString(2)));
    Map<Long, Records.Row> described = records.byId(rows.stream().map(Map.Entry::getKey).toList());
    Optional<String> fallback = Optional.ofNullable(match).map(TableSpec.Match::otherwise);
    boolean creates = mapping.spec().create() && fallback.isEmpty();
    Map<String, String> facts =
        new HashMap<>(
            Map.of(
                "by",
                by.name(),
                "column",
                requireNonNullElse(by.column(), ""),
                "inputs",
                String.join(",", by.inputs()),
                "creates",
                Boolean.toString(creates)));
    choices.forEach((label, value) -> facts.put(CHOICE + label, value));
    String shared = workbook.remember(new Question("", mapping.name(), "", Map.of(), facts));
    Map<String, Set<String>> byWord = new HashMap<>();
    choices
        .keySet()
        .forEach(
            choice ->
                wordsOf(choice)
                    .forEach(
                        word -> byWord.computeIfAbsent(word, same -> new HashSet<>()).add(choice)));
    List<Questionnaire.Row> lines = new ArrayList<>();
    for (Map.Entry<Long, String> row : rows) {
      Records.Row user = requireNonNull(described.get(row.getKey()));
      String value = row.getValue();
      String now =
          match == null
              ? null
              : Optional.ofNullable(labels.get(match.pairs().getOrDefault(value, value)))
                  .or(() -> fallback.map(labels::get))
                  .orElse(null);
      String perhaps =
          now != null
              ? ""
              : Optional.ofNullable(labels.get(value)).orElseGet(() -> namesake(user, byWord));
      lines.add(
          new Questionnaire.Row(
              user.question(
                  SheetKind.USERS, mapping.name(), Map.of("value", value, "shared", shared)),
              List.of(
                  by.inputs().stream().anyMatch(context.sensitive(mapping.name())::contains)
                      ? Redactor.MASK
                      : value,
                  requireNonNullElse(now, creates ? CREATE : "UNDECIDED"),
                  perhaps,
                  "")));
    }
    workbook.add(
        mapping.name(),
        List.of(
            "Who is who in the new system",
            "Choose each person's user. Several people may share one, such as all who have left. Where \"Becomes now\" is right, no answer is needed."),
        List.of(
            Spreadsheet.Column.shown("Their " + by.name(), 32),
            Spreadsheet.Column.shown("Becomes now", 40),
            Spreadsheet.Column.shown("Perhaps", 40),
            new Spreadsheet.Column(
                Questionnaire.ANSWER,
                44,
                Stream.concat(Stream.of(CREATE).filter(any -> creates), choices.keySet().stream())
                    .toList())),
        lines);
  }

  /** Returns the field that the table is matched by, or else its email or its login. */
  private static Mapping.Field matchField(Mapping mapping) {
    TableSpec.Match match = mapping.spec().match();
    Optional<Mapping.Field> by =
        match != null
            ? Optional.of(mapping.fields().get(mapping.matchBy().get(0)))
                .filter(field -> match.by().size() == 1 && match.then() == TableSpec.Then.LINK)
            : IDENTIFIERS.stream()
                .flatMap(
                    name -> mapping.fields().stream().filter(field -> field.name().matches(name)))
                .findFirst();
    return by.filter(field -> !field.isLate())
        .orElseThrow(
            () ->
                mapping
                    .spec()
                    .refuse(
                        "match",
                        "needs one field that identifies a user, with no formula, as in: match: {by: [email], then: link}"));
  }

  /**
   * Returns the value that identifies each of the destination's users, by the user's name with that
   * value.
   */
  private static Map<String, String> destinationUsers(
      SheetContext context, Mapping mapping, String by) {
    DestinationReader reader = context.destinations().apply(mapping.destination());
    Samples.Sample users = reader.records(mapping.target().table(), Questionnaire.MOST_QUESTIONS);
    List<List<String>> names =
        users.columns().stream()
            .filter(column -> ColumnRoles.isName(Names.snake(column)) && !column.equals(by))
            .limit(2)
            .map(users::values)
            .toList();
    List<String> values = users.values(by);
    Map<String, String> choices = new TreeMap<>();
    for (int i = 0; i < values.size(); i++) {
      int user = i;
      String name = names.stream().map(column -> column.get(user)).collect(joining(" ")).strip();
      if (!values.get(i).isBlank()) {
        choices.put(
            name.isEmpty() ? values.get(i) : name + " (" + values.get(i) + ")", values.get(i));
      }
    }
    if (choices.isEmpty()) {
      throw new RefusedException(
          "The destination's "
              + mapping.spec().to()
              + " has nobody with a "
              + by
              + " to choose from.\nCreate the users there first, or let the restore create them all.");
    }
    return choices;
  }

  /** Returns the one choice that has every word of a user's name, or "". */
  private static String namesake(Records.Row user, Map<String, Set<String>> choicesByWord) {
    List<String> words =
        user.values().entrySet().stream()
            .filter(value -> ColumnRoles.isName(value.getKey()))
            .flatMap(value -> wordsOf(requireNonNullElse(value.getValue(), "")))
            .toList();
    List<Set<String>> having =
        words.stream().map(word -> choicesByWord.getOrDefault(word, Set.of())).toList();
    List<String> alike =
        having.stream().min(Comparator.comparingInt(Set::size)).stream()
            .flatMap(Set::stream)
            .filter(choice -> having.stream().allMatch(choices -> choices.contains(choice)))
            .limit(2)
            .toList();
    return alike.size() == 1 ? alike.get(0) : "";
  }

  private static Stream<String> wordsOf(String name) {
    return Stream.of(name.toLowerCase(Locale.ROOT).split("\\P{L}+", -1))
        .filter(word -> word.length() > 1);
  }

  @Override
  public void read(SheetContext context, List<Reply> replies, AnswerChanges changes) {
    AnsweredRows.byTable(
        context,
        replies,
        changes,
        (rows, ofTable) -> {
          Map<String, Users> shared = new HashMap<>();
          Map<String, Map.Entry<Reply, String>> byValue =
              new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          ofTable.forEach(
              reply ->
                  read(
                      context,
                      reply,
                      shared.computeIfAbsent(
                          reply.question.fact("shared"), ref -> Users.of(changes.shared(ref))),
                      rows,
                      byValue,
                      changes.project));
        });
  }

  private static void read(
      SheetContext context,
      Reply reply,
      Users users,
      AnsweredRows rows,
      Map<String, Map.Entry<Reply, String>> byValue,
      YamlEditor editor) {
    Question shared = users.shared();
    String chosen =
        Optional.ofNullable(users.byLabelOrValue().get(reply.text(Questionnaire.ANSWER)))
            .or(() -> reply.choice(users.labels()).map(users.byLabelOrValue()::get))
            .orElse("");
    // A blank never matches, and a sensitive value must stay out of layover.yml. Such a row is
    // given a text of its own to be paired by.
    boolean isWithheld =
        !Collections.disjoint(
            List.of(shared.fact("inputs").split(",", -1)), context.sensitive(shared.table()));
    String own = reply.question.fact("value");
    String by = shared.fact("by");
    Map.Entry<Reply, String> other =
        own.isBlank() ? null : byValue.putIfAbsent(own, Map.entry(reply, chosen));
    TableSpec.Match match = context.project().table(shared.table()).orElseThrow().match();
    if (other != null && !other.getValue().equals(chosen)) {
      reply.reject(
          Questionnaire.ANSWER,
          "this user has the same "
              + by
              + " as the one in "
              + other.getKey().address(Questionnaire.ANSWER)
              + ", so both need the same answer.");
    } else if (chosen.equals(CREATE) && users.byLabelOrValue().containsKey(own)) {
      reply.reject(
          Questionnaire.ANSWER,
          "a user of the new system has this " + by + " already. Choose that user.");
    }
    String standIn =
        "("
            + shared.table()
            + " "
            + Digest.of(new TreeMap<>(reply.question.row()).toString()).substring(0, 8)
            + ")";
    boolean needsStandIn = !chosen.equals(CREATE) && (own.isBlank() || isWithheld);
    if (needsStandIn && shared.fact("column").isEmpty()) {
      reply.reject(
          Questionnaire.ANSWER,
          "this user's "
              + by
              + " is computed, and is empty or sensitive. Pair the row in the playbook.");
    } else if (needsStandIn && reply.isUsable()) {
      rows.correct(reply, Questionnaire.ANSWER, shared.fact("column"), standIn, null);
    } else if (chosen.equals(CREATE) && reply.isUsable()) {
      rows.takeBack(reply, shared.fact("column"), standIn);
    }
    if (!reply.isUsable()) {
      return;
    }
    Function<List<String>, List<String>> under =
        keys -> Stream.concat(Stream.of("tables", shared.table(), "match"), keys.stream()).toList();
    if (match == null) {
      editor.set(under.apply(List.of("by")), YamlText.list(List.of(by)));
      editor.set(under.apply(List.of("ignore_case")), "true");
    }
    if (chosen.equals(CREATE)) {
      Stream.of(own, standIn).forEach(value -> editor.remove(under.apply(List.of("pairs", value))));
    } else {
      editor.set(
          under.apply(List.of("pairs", needsStandIn ? standIn : own)), YamlText.scalar(chosen));
    }
  }
}
