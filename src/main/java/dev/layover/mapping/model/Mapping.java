package dev.layover.mapping.model;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.project.TableSpec;
import dev.layover.run.RefusedException;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Target;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.value.ValueKind;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes how the rows of one staged table become records in the destination.
 *
 * @param fields one for each of the target's fields, in the same order
 * @param key the staged key columns; may be empty
 * @param parent the staged columns that group rows by parent; empty for none
 * @param parentReference the position of the reference on the {@code parent} columns, or -1
 * @param sorting the order of a parent's children: the project's order, then the key
 * @param matchBy the positions of the fields that {@code match:} names
 * @param defaulted the positions of the fields whose nulls are left to the destination's default
 * @param questions queries staging for what the project has yet to decide
 * @param unsent queries staging for the result of {@link #leftBehind}
 * @param possibleReferences queries staging for the columns that are sent unchanged although their
 *     values could be keys, each with the tables that they match
 */
public record Mapping(
    TableSpec spec,
    StagedTable staged,
    String destination,
    Target target,
    List<Field> fields,
    List<Reference> references,
    List<String> key,
    List<String> parent,
    int parentReference,
    List<Order> sorting,
    @Nullable String referenceCode,
    List<Integer> matchBy,
    Set<Integer> defaulted,
    RowProgram program,
    Supplier<List<OpenQuestion>> questions,
    Supplier<List<String>> unsent,
    Supplier<List<String>> possibleReferences) {

  /**
   * The value of one destination column.
   *
   * @param conversion the time zone conversion of a late value, or null
   * @param parsesText whether its SQL parses text as a number, a date, a time or a boolean
   */
  public record Field(
      Column destination,
      Expression expression,
      Role role,
      @Nullable ZoneConversion conversion,
      boolean parsesText) {

    /** What scripts may do to a field. */
    public enum Role {
      FIXED,
      /** A script may change the value. */
      SCRIPTED,
      /** The field is sent only if a script sets it. */
      OPTIONAL
    }

    public static Field of(Column destination, Expression value) {
      return new Field(destination, value, Role.FIXED, null, false);
    }

    /** Returns a copy that is marked as parsing text: see {@link #isParsedFromText}. */
    public Field parsingText() {
      return new Field(destination, expression, role, conversion, true);
    }

    public Field as(Role other) {
      return new Field(destination, expression, other, conversion, parsesText);
    }

    public String name() {
      return destination.name();
    }

    /** Returns the SQL that the plan selects for the field. */
    public String planSql() {
      return expression.isLate() ? "null::text" : expression.inSql();
    }

    /**
     * Returns the staged column that the field sends unchanged, or null if the field is computed.
     */
    public @Nullable String column() {
      return role == Role.FIXED && expression.computation() instanceof Expression.Staged staged
          ? staged.column()
          : null;
    }

    public List<String> inputs() {
      return expression.inputs();
    }

    public boolean readsTables() {
      return expression.readsTables() && !isLate();
    }

    public String type() {
      return expression.type();
    }

    /** Returns whether the field is SQL whose value may vary between runs for the same row. */
    public boolean isVolatile() {
      return !isLate() && expression.isVolatile();
    }

    /** Returns whether the value is known only just before its chunk is written. */
    public boolean isLate() {
      return expression.isLate() || role != Role.FIXED;
    }

    /**
     * Returns whether the field is text that staging has parsed, and so must now be a valid value
     * of its column's kind.
     */
    public boolean isParsedFromText() {
      return parsesText && !expression.isLate();
    }
  }

  /** A sort key, as SQL over the staged table. */
  public record Order(String expression, boolean descending) {}

  public String name() {
    return staged.name();
  }

  /** Returns the staged columns that the fields at these positions are made from. */
  public List<String> inputsOf(Collection<Integer> positions) {
    return positions.stream()
        .flatMap(field -> fields.get(field).inputs().stream())
        .distinct()
        .toList();
  }

  public boolean isReference(int field) {
    return target.fields().get(field).kind() == ValueKind.KEY;
  }

  /**
   * Returns the source data that does not reach the destination: columns that are omitted or were
   * dropped from staging, and members of a model's {@code extra}, as {@code extra.NAME}.
   */
  public List<String> leftBehind() {
    return unsent.get();
  }

  /**
   * Returns a sentence for each likely reference, time zone or member of {@code extra} that the
   * project has not decided.
   */
  public List<String> undecided() {
    return questions.get().stream().map(OpenQuestion::problem).toList();
  }

  /**
   * Refuses with all open questions of these tables, if there are any. Call this before anything is
   * sent.
   */
  public static void requireNoOpenQuestions(List<Mapping> mappings) {
    Map<String, StringJoiner> byRemedy = new LinkedHashMap<>();
    for (Mapping mapping : mappings) {
      TableSpec spec = mapping.spec();
      for (OpenQuestion openQuestion : mapping.questions().get()) {
        byRemedy
            .computeIfAbsent(
                openQuestion.remedy(), remedy -> new StringJoiner("\n", "", "\n" + remedy))
            .add(
                spec.locations().getOrDefault(openQuestion.key(), spec.location())
                    + ": "
                    + openQuestion.problem());
      }
    }
    if (!byRemedy.isEmpty()) {
      throw new RefusedException(
          byRemedy.values().stream().map(StringJoiner::toString).collect(joining("\n")));
    }
  }

  /** Returns the journal header of every chunk that is written with this mapping. */
  public JournalEntry.Header journalHeader() {

    return new JournalEntry.Header(
        staged.id(),
        destination,
        target.table().fullName(),
        referenceCode,
        Digest.of(definition()).substring(0, 16),
        target.fieldNames(),
        fields.stream()
            .map(
                field ->
                    requireNonNullElse(
                        field.column(),
                        "=" + Digest.of(field.expression().definition()).substring(0, 16)))
            .toList(),
        null);
  }

  /**
   * Returns the text that the header's digest is made from. Journals store that digest, so a change
   * to this format would make every restored row look edited.
   */
  private String definition() {
    List<String> fieldDefinitions =
        fields.stream()
            .map(field -> field.name() + "=" + field.expression().definition() + ":" + field.type())
            .toList();
    List<String> referenceDefinitions = references.stream().map(Reference::definition).toList();
    String scripts = program.scriptInputs() == null ? "" : program.scriptInputs().definition();
    return fieldDefinitions + " " + referenceDefinitions + scripts;
  }

  /**
   * Returns the fields that identify a row of a link table: two or more, all of them references.
   * Returns empty for any other table.
   */
  public List<Integer> linkKey() {
    List<String> names = target.fieldNames();
    List<String> tableKey = target.table().key();
    List<Integer> by =
        (target.generated().isEmpty() && !tableKey.isEmpty() ? tableKey : names)
            .stream().map(names::indexOf).toList();
    return by.size() > 1 && by.stream().allMatch(field -> field >= 0 && isReference(field))
        ? by
        : List.of();
  }
}
