package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.app.Losses;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.filter.Filter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code tables:}. Column names are as the user typed them.
 *
 * @param from the source's table; ignored if there is a {@code query}
 * @param destination the connection's name; null for a table that is only backed up
 * @param key the key columns; empty to use the source's key
 * @param ids who assigns keys; null to let the destination generate them where it can
 * @param parent the parent columns; null for the first mandatory reference, and empty for none
 * @param attachments the table's attachments or, in an attachment table, the setting that defines
 *     it
 * @param locations the line of each of the table's keys
 */
public record TableSpec(
    String name,
    YamlLocation location,
    boolean isMadeByPlaybook,
    ExtractSpec extract,
    TextFormats textFormats,
    String from,
    @Nullable String query,
    @Nullable String destination,
    String to,
    List<String> key,
    @Nullable Ids ids,
    List<Reference> references,
    @Nullable List<String> parent,
    List<String> order,
    List<Field> fields,
    List<String> omit,
    @Nullable String referenceCode,
    @Nullable Match match,
    boolean create,
    RowLogicSpec logic,
    @Nullable AttachmentsSpec attachments,
    @Nullable ModelSpec model,
    VerificationSpec verification,
    Map<String, YamlLocation> locations) {

  /** The word that switches off a default, as in {@code parent: none}. */
  public static final String NONE = YamlNode.NONE;

  /** The value of {@code source:} for a table that the playbook makes. */
  public static final String PLAYBOOK = "playbook";

  /**
   * How to find a row's existing record in the destination, and what to do with it.
   *
   * @param pairs for some values of the one field in {@code by}, the value that their record has
   * @param otherwise the value of the record that stands for every row with no match
   */
  public record Match(
      List<String> by,
      Then then,
      boolean ignoreCase,
      boolean copyEmpty,
      Map<String, String> pairs,
      @Nullable String otherwise) {
    /**
     * Returns whether the project links rows to records of its choice, so that several may share
     * one.
     */
    public boolean choosesRecords() {
      return !pairs.isEmpty() || otherwise != null;
    }
  }

  /** What to do with a row whose record already exists. */
  public enum Then {
    LINK,
    UPDATE,
    SKIP,
    ERROR
  }

  /** Whether the destination generates keys or keeps the source's. */
  public enum Ids {
    GENERATE,
    KEEP
  }

  /**
   * Columns that hold keys of another table.
   *
   * @param table the other table, or {@link #NONE} to send the values unchanged despite any foreign
   *     key
   * @param referred the other table's columns; empty for its key
   * @param none the values that, like null, refer to no row
   */
  public record Reference(
      YamlLocation location,
      List<String> columns,
      String table,
      List<String> referred,
      @Nullable Choice choice,
      List<String> none) {
    public Reference(
        YamlLocation place,
        List<String> columns,
        String table,
        List<String> referred,
        @Nullable Choice choice) {
      this(place, columns, table, referred, choice, List.of());
    }
  }

  /** Restricts a reference to the rows in which a type column has this value. */
  public record Choice(String column, String value) {}

  /** Returns whether this table lists another table's attachments. */
  public boolean isAttachmentTable() {
    return attachments != null && attachments.table().equals(name);
  }

  /**
   * A destination column and its value.
   *
   * @param references the table whose source key the value is, {@link #NONE}, or null if not stated
   * @param defaultsNull whether a null is left out, so that the destination's default applies
   */
  public record Field(
      YamlLocation location,
      String name,
      ValueSpec value,
      @Nullable String references,
      boolean defaultsNull) {
    public Field(YamlLocation location, String name, ValueSpec value, @Nullable String references) {
      this(location, name, value, references, false);
    }
  }

  /** Returns a table with every setting at its default. */
  public static TableSpec bare(String name, String destination) {
    return new TableSpec(
        name,
        new YamlLocation(0),
        false,
        ExtractSpec.NOTHING,
        TextFormats.UNSTATED,
        name,
        null,
        destination,
        name,
        List.of(),
        null,
        List.of(),
        null,
        List.of(),
        List.of(),
        List.of(),
        null,
        null,
        true,
        RowLogicSpec.NONE,
        null,
        null,
        VerificationSpec.NONE,
        Map.of());
  }

  /** Returns a copy with another filter. */
  public TableSpec filtered(Filter filter) {
    return with(
        new ExtractSpec(extract.sources(), filter, extract.limit()),
        fields,
        omit,
        from,
        query,
        model);
  }

  /** Returns a copy that reads at most this many rows. */
  public TableSpec limited(long rows) {
    return with(
        new ExtractSpec(extract.sources(), extract.filter(), Math.min(rows, extract.limit())),
        fields,
        omit,
        from,
        query,
        model);
  }

  /** Returns a copy that omits these columns too. */
  public TableSpec omitting(List<String> more) {
    return with(
        extract, fields, Stream.concat(omit.stream(), more.stream()).toList(), from, query, model);
  }

  /** Returns the table with one source's {@code per_source:} overrides applied. */
  public TableSpec forSource(String source) {
    ModelSpec.Feed feed = model == null ? null : model.feeds().get(source);
    return model == null || feed == null
        ? this
        : with(
            extract,
            fields,
            omit,
            requireNonNullElse(feed.from(), from),
            feed.from() == null ? query : feed.query(),
            model.fedBy(feed));
  }

  /** Returns what the destination's application cannot take, or null if it is no application. */
  public @Nullable Losses losses() {
    return model == null ? null : model.losses();
  }

  /**
   * Returns the references without those of the model whose columns the table lacks, as it does if
   * the playbook made it or an earlier version staged it. Attachments refer with as many columns as
   * their parent's key has.
   */
  public List<Reference> referencesAmong(Set<String> staged) {
    if (isAttachmentTable()) {
      Reference parent = references.get(0);
      return List.of(
          new Reference(
              parent.location(), FileTable.parentColumns(staged), parent.table(), List.of(), null));
    }
    ModelSpec modelled = model;
    return references.stream()
        .filter(
            reference ->
                modelled == null
                    || reference.columns().stream()
                        .allMatch(
                            column ->
                                staged.contains(column) || !modelled.types().containsKey(column)))
        .toList();
  }

  /** Returns a copy with these fields too. */
  public TableSpec sending(List<Field> more) {
    return with(
        extract, Stream.concat(fields.stream(), more.stream()).toList(), omit, from, query, model);
  }

  /** Returns whether the table is read from a source. */
  public boolean isRead() {
    return !isMadeByPlaybook && (model == null || !model.isUnused());
  }

  private TableSpec with(
      ExtractSpec extractSpec,
      List<Field> fields,
      List<String> omit,
      String from,
      @Nullable String query,
      @Nullable ModelSpec modelSpec) {
    return new TableSpec(
        name,
        location,
        isMadeByPlaybook,
        extractSpec,
        textFormats,
        from,
        query,
        destination,
        to,
        key,
        ids,
        references,
        parent,
        order,
        fields,
        omit,
        referenceCode,
        match,
        create,
        logic,
        attachments,
        modelSpec,
        verification,
        locations);
  }

  /**
   * Returns a refusal that points at the line of one of this table's keys, or at the table if it
   * lacks that key.
   */
  public RefusedException refuse(String yamlKey, String message) {
    return locations.getOrDefault(yamlKey, location).refuse("table \"" + name + "\" " + message);
  }
}
