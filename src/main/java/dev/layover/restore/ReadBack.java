package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Destination;
import dev.layover.connector.FileTable;
import dev.layover.connector.Held;
import dev.layover.connector.Kind;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Target;
import dev.layover.mapping.Fit;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.project.Value;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Selection;
import dev.layover.restore.plan.Translation;
import dev.layover.run.Ahead;
import dev.layover.run.Progress;
import dev.layover.staging.Entry;
import dev.layover.staging.Verification;
import dev.layover.text.Json;
import dev.layover.text.Names;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's restored records back, and compares each field with what was meant to be
 * written.
 */
final class ReadBack {
  private static final int EXAMPLES = 3;
  private static final Pattern UNSTEADY =
      Pattern.compile(
          "(?i)\\b((now|today|utcnow|\\w+_timestamp|timeofday|age|current_setting|random\\w*|\\w*uuid\\w*|nextval)\\s*\\(|(current_(date|time|timestamp)|localtime(stamp)?|\\w+_execution_timestamp)\\b)");

  /**
   * A row and its record, which is null if that is missing, with the fields that were compared and
   * those that differ.
   */
  private record Compared(
      PlannedRow row,
      @Nullable Held record,
      BitSet compared,
      Map<Integer, Verification.Example> different) {}

  private final Migration migration;
  private final Mapping mapping;
  private final Destination destination;
  private final Map<String, Entry.Heading> headings;
  private final int[] fields;
  private final long[] compared;
  private final long[] different;
  private final Map<Integer, List<Verification.Example>> examples = new HashMap<>();
  private final List<Verification.Example> missingExamples = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private long records;
  private long missing;
  private long differing;

  ReadBack(Migration migration, Mapping mapping) {
    this.migration = migration;
    this.mapping = mapping;
    destination = migration.destinations.get(mapping.destination());
    headings = Baseline.headingsOf(migration.sql(), mapping.staged());
    fields = IntStream.range(0, mapping.fields().size()).filter(this::isVerified).toArray();
    compared = new long[mapping.fields().size()];
    different = new long[compared.length];
  }

  /**
   * Most rows are as they were sent, so only those that seem to differ are looked at again, with
   * their baselines.
   */
  Verification run(double percent, int threads) {
    Sql sql = migration.sql();
    String sample =
        percent >= 100
            ? ""
            : " and (hashint8extended(row_id, "
                + new Random().nextInt()
                + ") & 1048575) < "
                + Math.ceil(percent * 10_485.76);
    Plan plan =
        new Plan(sql, mapping, Selection.of(sql, mapping.staged(), "result_id <> ''" + sample));
    boolean quick =
        destination.hasTransactions()
            && !mapping.spec().isOfFiles()
            && !mapping.target().table().key().isEmpty()
            && mapping.fields().stream().noneMatch(Mapping.Field::isLate);
    BitSet again = new BitSet();
    try (Progress.Meter meter =
        migration.progress.meter(mapping.name() + " (verifying)", plan.selection().rows())) {
      read(
          plan,
          !quick,
          threads,
          each -> {
            if (quick && !each.different().isEmpty()) {
              again.set(Math.toIntExact(each.row().rowId()));
            } else {
              count(each);
            }
            meter.advance(1);
          });
      if (!again.isEmpty()) {
        read(
            plan.narrowed(migration.planner().listed(mapping.staged(), again)),
            true,
            threads,
            this::count);
      }
    } catch (RejectedException e) {
      notes.add("Not read back: " + e.rejection().subject() + ".");
    }
    List<String> unshown =
        Arrays.stream(fields)
            .filter(
                field ->
                    compared[field] == 0
                        && Arrays.stream(compared).anyMatch(rows -> rows > 0)
                        && mapping.fields().get(field).role() != Mapping.Field.Role.OPTIONAL)
            .mapToObj(field -> mapping.fields().get(field).name())
            .toList();
    if (!unshown.isEmpty()) {
      notes.add(
          "Not compared, as the destination does not show them, or they were never sent: "
              + Words.list(unshown)
              + ".");
    }
    return new Verification(
        mapping.name(),
        percent,
        records,
        missing,
        missingExamples,
        differing,
        Arrays.stream(fields)
            .filter(field -> compared[field] > 0)
            .mapToObj(
                field ->
                    new Verification.Field(
                        mapping.fields().get(field).name(),
                        mapping.fields().get(field).inputs(),
                        mapping.fields().get(field).column() != null
                            && !mapping.fields().get(field).isLate()
                            && !mapping.isReference(field),
                        compared[field],
                        different[field],
                        examples.getOrDefault(field, List.of())))
            .toList(),
        Totals.of(migration, mapping, notes::add),
        notes);
  }

  private boolean isVerified(int position) {
    Mapping.Field field = mapping.fields().get(position);
    if (mapping.spec().isOfFiles()) {
      return Set.of(FileTable.PARENT, FileTable.SIZE, FileTable.SHA256).contains(field.name());
    }
    boolean optsOut = Names.find(field.name(), mapping.spec().proof().unverified()).isPresent();
    boolean unsteady =
        !field.isLate()
            && field.column() == null
            && UNSTEADY.matcher(field.term().definition().replaceAll("'[^']*'|::\\w+", "")).find();
    if (optsOut || unsteady) {
      notes.add(
          field.name()
              + " is not compared, as "
              + (optsOut ? "the project says" : "its value is another each time")
              + ".");
    }
    return !optsOut && !unsteady;
  }

  private void read(Plan plan, boolean withBaselines, int threads, Consumer<Compared> receiver) {
    boolean oneByOne = !destination.hasTransactions() || mapping.spec().isOfFiles();
    int atOnce =
        Math.min(
            threads,
            mapping.spec().isOfFiles()
                ? destination.mostThreads(mapping.target().table())
                : threads);
    try (Ahead<List<Compared>> chunks = new Ahead<>(atOnce, chunk -> chunk.forEach(receiver))) {
      migration
          .planner()
          .restored(
              plan,
              withBaselines,
              oneByOne ? 1 : migration.project.chunkRows(),
              (rows, memory) ->
                  chunks.add(() -> compare(rows.get(), withBaselines, oneByOne), memory));
      chunks.finish();
    }
  }

  private List<Compared> compare(List<PlannedRow> rows, boolean withBaselines, boolean exact) {
    List<Held> known =
        rows.stream()
            .map(
                row -> {
                  Held held =
                      withBaselines
                          ? row.history().held()
                          : new Held(requireNonNull(row.resultId()), "");
                  // What is known of a file must not pass for what is there.
                  return mapping.spec().isOfFiles() && !held.json().isEmpty()
                      ? new Held(
                          held.resultId(),
                          Json.write(
                              ((ObjectNode) Json.read(held.json()))
                                  .without(List.of(FileTable.SHA256, FileTable.SIZE))))
                      : held;
                })
            .toList();
    Iterator<@Nullable Held> found =
        migration
            .ask(
                mapping.destination(),
                session -> session.read(mapping.target().table(), known, exact))
            .iterator();
    return rows.stream().map(row -> compare(row, found.next(), withBaselines)).toList();
  }

  private Compared compare(PlannedRow row, @Nullable Held record, boolean withBaselines) {
    Compared result = new Compared(row, record, new BitSet(), new HashMap<>(0));
    if (record == null || !row.wasCreated()) {
      return result;
    }
    JsonNode json = Json.read(record.json());
    Translation translation = new Translation(row, reference -> Translation.Waiting.DEFER);
    Baseline baseline =
        withBaselines ? Baseline.of(row, row.history(), translation, headings) : null;
    for (int field : fields) {
      Target.Field target = mapping.target().fields().get(field);
      JsonNode node = json.get(target.column().name());
      if (node == null
          || (baseline != null && !baseline.wasSent(row, field))
          || (node.isObject() && target.column().type().kind() == Kind.OTHER)) {
        continue;
      }
      String meant =
          baseline == null ? translation.value(field) : baseline.meant(row, translation, field);
      result.compared().set(field);
      if (!holds(row, field, node, meant, withBaselines)) {
        result
            .different()
            .put(field, new Verification.Example(which(row), brief(meant), brief(Json.text(node))));
      }
    }
    return result;
  }

  private boolean holds(
      PlannedRow row, int field, JsonNode node, @Nullable String meant, boolean withBaselines) {
    Target.Field target = mapping.target().fields().get(field);
    boolean blankIsNull = !destination.hasTransactions() && !destination.takesAnyColumn();
    if (meant == null || mapping.isReference(field)) {
      return Likeness.holds(node, target, meant, blankIsNull);
    }
    if (withBaselines && Baseline.isDigest(meant)) {
      // A long value that has been edited since is known only by its digest.
      return Baseline.isDigestOf(meant, Json.text(node)) || !node.isTextual();
    }
    if (!mapping.fields().get(field).isLate()) {
      return holdsFitted(node, target, () -> row.plan().fit(field).apply(meant), blankIsNull);
    }
    // A late value's type is not kept, so it may have been any.
    return Stream.of("text", "numeric", "bool", "json", "timestamptz", "bytea")
        .filter(
            type ->
                switch (type) {
                  case "bool" -> meant.matches("[tf]");
                  case "bytea" -> meant.matches("\\\\x(\\p{XDigit}{2})*+");
                  default -> true;
                })
        .anyMatch(
            type ->
                holdsFitted(
                    node,
                    target,
                    () -> Fit.any(new Value(type, meant), target.column()),
                    blankIsNull));
  }

  private static boolean holdsFitted(
      JsonNode node, Target.Field target, Supplier<String> fitted, boolean blankIsNull) {
    try {
      return Likeness.holds(node, target, fitted.get(), blankIsNull);
    } catch (RejectedException e) {
      return false;
    }
  }

  private void count(Compared each) {
    records++;
    if (each.record() == null && missing++ < EXAMPLES) {
      missingExamples.add(new Verification.Example(which(each.row()), each.row().resultId(), null));
    }
    differing += each.different().isEmpty() ? 0 : 1;
    for (int field = each.compared().nextSetBit(0);
        field >= 0;
        field = each.compared().nextSetBit(field + 1)) {
      compared[field]++;
    }
    each.different()
        .forEach(
            (field, example) -> {
              if (different[field]++ < EXAMPLES) {
                examples.computeIfAbsent(field, same -> new ArrayList<>()).add(example);
              }
            });
  }

  private static String which(PlannedRow row) {
    return "row_id " + row.rowId();
  }

  private static @Nullable String brief(@Nullable String value) {
    return value == null ? null : Words.brief(value, 200).replace('\0', '\uFFFD');
  }
}
