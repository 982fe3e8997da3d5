package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.yaml.YamlNode;
import dev.layover.text.Messages;
import dev.layover.value.CronTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads the entries of {@code procedures:}. */
final class ProcedureReader {
  static final List<String> KEYS = List.of("variables", "overlap", "steps", "finally", "schedule");
  static final List<String> SCHEDULE_KEYS = List.of("cron", ZoneSetting.ZONE);
  static final List<String> VARIABLE_KEYS = List.of("type", "default", "formula");
  static final List<String> VALUE_KEYS = List.of("constant", "variable", "formula");

  private static final List<String> ACTIONS =
      Arrays.stream(ProcedureSpec.Action.values()).map(ProcedureSpec.Action::word).toList();

  static final List<String> STEP_KEYS =
      Stream.concat(
              ACTIONS.stream(),
              Stream.of(
                  "name",
                  "always",
                  "outputs",
                  "filter",
                  "batch",
                  "connection",
                  "with",
                  "timeout",
                  "only",
                  "limit",
                  "sample"))
          .toList();

  private ProcedureReader() {}

  static ProcedureSpec read(YamlNode node, Duration overlap, Set<String> connections) {
    node.only(KEYS).get("steps");
    return new ProcedureSpec(
        node.name(),
        node.place(),
        node.entriesOf("variables").stream().map(ProcedureReader::variable).toList(),
        overlap(node, overlap),
        node.itemsOf("steps").stream().map(step -> step(step, connections)).toList(),
        node.itemsOf("finally").stream().map(step -> step(step, connections)).toList(),
        node.find("schedule").map(ProcedureReader::schedule).orElse(null));
  }

  /** The zone is never assumed, as two machines that share staging may be in different ones. */
  private static CronTimes schedule(YamlNode node) {
    String example = "as in: schedule: {cron: \"30 2 * * *\", time_zone: Europe/Berlin}";
    if (!node.isMap() || node.only(SCHEDULE_KEYS).entries().size() < SCHEDULE_KEYS.size()) {
      throw node.place().refuse("\"schedule\" needs its times and their zone, " + example);
    }
    YamlNode cron = node.get("cron");
    CronTimes schedule =
        new CronTimes(
            StringUtils.normalizeSpace(cron.text()), ZoneSetting.zone(node.get(ZoneSetting.ZONE)));
    try {
      if (schedule.after(Instant.now()).isPresent()) {
        return schedule;
      }
    } catch (IllegalArgumentException e) {
      throw cron.place()
          .refuse(
              "\""
                  + cron.text()
                  + "\" is no cron expression.\nGive the minute, hour, day, month and weekday, "
                  + example);
    }
    throw cron.place().refuse("\"" + cron.text() + "\" never comes. Check its day and month.");
  }

  static Duration overlap(YamlNode owner, Duration otherwise) {
    return owner
        .find("overlap")
        .map(node -> node.duration(Duration.ZERO, Duration.ofDays(366)))
        .orElse(otherwise);
  }

  private static ProcedureSpec.Variable variable(YamlNode node) {
    String name = ValueReader.variableName(node);
    VariableType type =
        node.only(VARIABLE_KEYS)
            .find("type")
            .map(choice -> choice.choice(VariableType.class))
            .orElse(VariableType.TEXT);
    Optional<YamlNode> initial = node.oneOf(List.of("default", "formula"));
    return new ProcedureSpec.Variable(
        node.place(),
        name,
        type,
        initial
            .map(
                given ->
                    given.name().equals("formula")
                        ? new ValueSpec.Formula(given.expression())
                        : value(given).value())
            .orElse(null));
  }

  /** Reads a named value. Unlike in a field, a bare scalar is a constant. */
  private static ValueSpec.Named value(YamlNode node) {
    return new ValueSpec.Named(
        node.place(),
        node.name(),
        node.isMap()
            ? ValueReader.read(node.only(VALUE_KEYS))
            : new ValueSpec.Constant(node.textOrNull()));
  }

  private static ProcedureSpec.Step step(YamlNode given, Set<String> connections) {
    YamlNode node = given.isMap() ? given.only(STEP_KEYS) : given.asKey(given.choice(ACTIONS));
    YamlNode main =
        node.oneOf(ACTIONS)
            .orElseThrow(
                () ->
                    node.place()
                        .refuse(
                            "a step needs one of the keys " + String.join(", ", ACTIONS) + "."));
    ProcedureSpec.Action action =
        ProcedureSpec.Action.valueOf(main.name().toUpperCase(Locale.ROOT));
    node.named("a step of " + main.name())
        .only(
            Stream.concat(Stream.of(main.name(), "name", "always"), keysOf(action).stream())
                .toList());
    boolean hasSubject =
        Set.of(ProcedureSpec.Action.SQL, ProcedureSpec.Action.SCRIPT, ProcedureSpec.Action.CALL)
            .contains(action);
    boolean assigns = action == ProcedureSpec.Action.ASSIGN;
    String subject = hasSubject ? main.text() : "";
    List<String> tables = hasSubject || assigns ? List.of() : main.names();
    List<ValueSpec.Named> values =
        (assigns ? main.entries() : node.entriesOf("with"))
            .stream().map(ProcedureReader::value).toList();
    String about =
        hasSubject
            ? subject.strip().replaceAll("\\s+", " ")
            : String.join(
                ", ", assigns ? values.stream().map(ValueSpec.Named::name).toList() : tables);
    return new ProcedureSpec.Step(
        node.place(),
        requireNonNullElse(
            node.textOf("name"), Messages.brief((main.name() + " " + about).strip(), 50)),
        action,
        subject,
        tables,
        node.find("filter")
            .map(filter -> FilterParser.parse(filter.expression(), filter.place()::refuse))
            .orElse(null),
        node.find("batch")
            .map(batch -> batch.text().equals("0") ? 0 : (int) batch.positive(Integer.MAX_VALUE))
            .orElse(null),
        node.find("connection")
            .map(name -> ProjectFile.connectionName(name, connections))
            .orElse(null),
        values,
        outputs(node),
        RowLogicSpec.timeout(node),
        node.find("always").map(YamlNode::flag).orElse(false),
        node.textOf("only"),
        node.find("limit")
            .map(limit -> node.get("only").isEmpty() ? 0 : limit.positive(1L << 40))
            .orElse(null),
        node.find("sample")
            .map(sample -> VerificationSpec.percent(sample.text(), sample.place()::refuse))
            .orElse(100.0));
  }

  private static List<String> keysOf(ProcedureSpec.Action action) {
    return switch (action) {
      case BACKUP -> List.of("filter", "outputs");
      case RESTORE -> List.of("batch", "only", "limit", "outputs");
      case TWEAK -> List.of("batch", "outputs");
      case VERIFY -> List.of("sample", "outputs");
      case DELTA, MIGRATE -> List.of("filter", "batch", "outputs");
      case SQL -> List.of("connection", "outputs");
      case SCRIPT -> List.of("timeout", "outputs");
      case CALL -> List.of("with", "outputs");
      case PLAYBOOK, ASSIGN -> List.of();
    };
  }

  /**
   * Reads {@code outputs:}. In the list form, each variable has the same name as the step's output.
   */
  private static Map<String, String> outputs(YamlNode step) {
    Map<String, String> outputs = new LinkedHashMap<>();
    step.find("outputs")
        .filter(YamlNode::isMap)
        .ifPresentOrElse(
            map -> map.entries().forEach(entry -> outputs.put(entry.name(), entry.text())),
            () -> step.namesOf("outputs").forEach(name -> outputs.put(name, name)));
    return outputs;
  }
}
