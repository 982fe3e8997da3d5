package dev.layover.mapping.column;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.OpenQuestion;
import dev.layover.project.ModelSpec;
import dev.layover.project.TableSpec;
import dev.layover.script.Interpreter;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Column;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.SqlTemplate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds which members of a model's {@code extra} JSON column are sent by fields or omitted, so that
 * none is dropped in silence. A field sends the members that it extracts by name or, if it passes
 * on the whole column, all but those that it subtracts.
 */
public final class ExtraMembers {
  private static final String PREFIX = ModelSpec.EXTRA + ".";

  private static final String MEMBERS =
      """
      select distinct m.key
      from {stage} s,
        jsonb_each(case when jsonb_typeof(s.extra) = 'object' then s.extra end) m(key, member)
      where m.member <> 'null' and coalesce(s.row_exclusion, '') = ''
      order by 1""";

  private final Sql sql;
  private final ColumnLayout layout;
  private final List<Expression> readers;
  private final List<String> omitted;

  public ExtraMembers(Sql sql, ColumnLayout layout, List<Mapping.Field> fields) {
    this.sql = sql;
    this.layout = layout;
    boolean hasExtra = hasExtra(layout.spec(), layout.staged());
    readers =
        fields.stream()
            .filter(field -> hasExtra && field.inputs().contains(ModelSpec.EXTRA))
            .map(Mapping.Field::expression)
            .toList();
    omitted =
        layout.spec().omit().stream()
            .filter(name -> isMember(layout.spec(), layout.staged(), name))
            .map(name -> name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : name)
            .toList();
    if (!omitted.isEmpty() && layout.sent().containsValue(ModelSpec.EXTRA)) {
      throw layout
          .spec()
          .refuse(
              "omit",
              "omits "
                  + PREFIX
                  + omitted.get(0)
                  + ", but sends all of extra. Take the member out in a field: {sql: \"extra - '"
                  + omitted.get(0)
                  + "'\"}");
    }
  }

  /** Returns the staged columns that {@code omit:} names. */
  public static List<String> omittedColumns(TableSpec spec, StagedTable staged) {
    if (spec.isAttachmentTable()) {
      return FileTable.OPTIONAL_COLUMNS.stream()
          .map(Column::name)
          .filter(
              name ->
                  staged.columns().containsKey(name)
                      && !requireNonNull(spec.attachments()).sends(name))
          .toList();
    }
    return staged.resolve(
        spec.omit().stream().filter(name -> !isMember(spec, staged, name)).toList(),
        message ->
            spec.refuse(
                "omit",
                message
                    + (hasExtra(spec, staged)
                        ? " A member of extra is written as extra.NAME."
                        : "")));
  }

  /**
   * Returns whether the project handles members one by one, so that the whole column needs no
   * destination.
   */
  public boolean isTakenApart() {
    return !readers.isEmpty() || !omitted.isEmpty();
  }

  /** Returns the members that have a value and that no field reads, each as {@code extra.NAME}. */
  public List<String> unread() {
    if (!isTakenApart() || layout.sent().containsValue(ModelSpec.EXTRA)) {
      return List.of();
    }
    MemberUse sent = readers.stream().map(this::useOf).reduce(MemberUse.NONE, MemberUse::and);
    return sql.texts(SqlTemplate.fill(MEMBERS, Map.of("stage", layout.staged().stage()))).stream()
        .filter(member -> !sent.includes(member))
        .map(PREFIX::concat)
        .toList();
  }

  public Optional<OpenQuestion> question() {
    List<String> unplaced =
        layout.omitted().contains(ModelSpec.EXTRA)
            ? List.of()
            : unread().stream()
                .filter(name -> Names.find(name.substring(PREFIX.length()), omitted).isEmpty())
                .toList();
    return unplaced.stream()
        .findFirst()
        .map(
            first ->
                new OpenQuestion(
                    "omit",
                    layout.spec().name() + " has nowhere to send " + Messages.list(unplaced) + ".",
                    "Send it somewhere under \"fields:\" (destination_column: {sql: \"extra ->> '"
                        + first.substring(PREFIX.length())
                        + "'\"}), or leave it behind with \"omit: ["
                        + String.join(", ", unplaced)
                        + "]\"."));
  }

  /** Returns what an expression, with all that it uses, does with the members of {@code extra}. */
  private MemberUse useOf(Expression expression) {
    Expression.Computation computation = expression.computation();
    if (computation instanceof Expression.Staged staged) {
      return staged.column().equals(ModelSpec.EXTRA) ? MemberUse.WHOLE : MemberUse.NONE;
    }
    MemberUse use = MemberUse.NONE;
    for (int i = 0; i < expression.uses().size(); i++) {
      Expression used = expression.uses().get(i);
      MemberUse outer = MemberUse.NONE;
      if (computation instanceof Expression.Formula formula) {
        Interpreter.Members members = formula.compiled().members().get(i);
        outer = new MemberUse(members.named(), members.whole(), Set.of());
      } else if (computation instanceof Expression.Query query && used.isLate()) {
        outer = SqlMemberReader.read(query.sql(), Expression.LATE, used.lateColumn());
      }
      use = use.and(useOf(used).within(outer));
    }
    if (computation instanceof Expression.Query query) {
      // A time zone hides a field's SQL in a function, but leaves it in the definition.
      String text = expression.isLate() ? query.sql() : expression.definition();
      use = use.and(SqlMemberReader.read(text, layout.staged().name(), ModelSpec.EXTRA));
    }
    return use;
  }

  private static boolean isMember(TableSpec spec, StagedTable staged, String name) {
    return hasExtra(spec, staged) && name.startsWith(PREFIX);
  }

  private static boolean hasExtra(TableSpec spec, StagedTable staged) {
    return spec.model() != null && "jsonb".equals(staged.columns().get(ModelSpec.EXTRA));
  }
}
