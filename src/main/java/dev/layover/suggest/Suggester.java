package dev.layover.suggest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.reference.StagedReferences;
import dev.layover.profile.ColumnProfiler;
import dev.layover.profile.LikelyKeys;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlNode;
import dev.layover.review.SensitiveColumns;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.setup.DraftComments;
import dev.layover.spi.Destination;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.staging.Staging;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.name.NameReader;
import dev.layover.suggest.name.Phrase;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs {@code layover suggest}. It reads staging and the destination, and changes neither. */
public final class Suggester {
  /**
   * What to propose.
   *
   * @param tables the staged tables; empty for all
   * @param to the target of the one table named, or null to propose one
   * @param model the model to fill; null for the project's own, if its tables need it
   * @param least how sure a proposal must be to become an entry of {@link Result#project}
   */
  public record Request(
      List<String> tables, @Nullable String to, @Nullable String model, Confidence least) {}

  /**
   * The proposals, and the text of {@code layover.yml} with them written in.
   *
   * @param toModel whether they fill a model's tables, which takes another backup
   */
  public record Result(List<Suggestion> tables, String project, boolean toModel) {}

  private final Project project;
  private final Staging staging;
  private final StopSignal stop;
  private final Function<String, DestinationReader> destinations;
  private final Request request;
  private final YamlNode root;
  private final YamlEditor editor;
  private final Map<String, StagedTable> staged;
  private final Map<String, TableChoices> choices = new LinkedHashMap<>();

  /** {@code text} is that of the project's {@code layover.yml}. */
  public Suggester(
      Project project,
      String text,
      Staging staging,
      StopSignal stop,
      Function<String, DestinationReader> destinations,
      Request request) {
    this.project = project;
    this.staging = staging;
    this.stop = stop;
    this.destinations = destinations;
    this.request = request;
    root = Yaml.read(text);
    editor = new YamlEditor(text, DraftComments::isMark);
    staged = StagedTable.all(staging.sql());
    project.tables().stream()
        .filter(
            spec ->
                staged.containsKey(spec.name())
                    && !spec.isAttachmentTable()
                    && (spec.isRead() || spec.isMadeByPlaybook()))
        .forEach(
            spec ->
                choices.put(
                    spec.name(),
                    TableChoices.of(spec, requireNonNull(staged.get(spec.name())), root, editor)));
  }

  public Result suggest() {
    List<String> wanted =
        project.select(request.tables()).stream()
            .map(TableSpec::name)
            .filter(choices::containsKey)
            .toList();
    Model model = modelToFill(wanted);
    Map<String, ColumnProfiler.Columns> profiles =
        new ColumnProfiler(staging, stop)
            .profile(
                choices.keySet().stream().map(name -> requireNonNull(staged.get(name))).toList());
    // Each destination has words and tables of its own, so its tables are matched apart.
    Map<String, List<String>> byConnection =
        wanted.stream()
            .collect(
                Collectors.groupingBy(
                    name ->
                        model != null ? "" : requireNonNullElse(choicesOf(name).connection(), ""),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<Suggestion> suggestions = new ArrayList<>();
    byConnection.forEach(
        (connection, tables) -> suggestions.addAll(suggest(tables, profiles, model, connection)));
    if (model != null && root.find("model").isEmpty()) {
      editor.set(List.of("model"), model.name());
    }
    return new Result(suggestions, editor.text(), model != null);
  }

  private List<Suggestion> suggest(
      List<String> wanted,
      Map<String, ColumnProfiler.Columns> profiles,
      @Nullable Model model,
      String connection) {
    DestinationReader reader =
        connection.isEmpty()
            ? null
            : destinations.apply(
                Names.find(connection, project.connections().keySet()).orElseThrow());
    List<Table> tables =
        model != null
            ? TargetTable.tablesOf(model)
            : reader == null ? List.of() : tablesOf(reader.destination(), connection);
    NameReader names =
        new NameReader(
            tables.stream()
                .flatMap(
                    table -> Stream.concat(Stream.of(table.name()), table.columnNames().stream()))
                .toList());
    List<TargetTable> targets =
        model != null
            ? TargetTable.ofModel(model, names)
            : reader == null ? List.of() : TargetTable.ofDestination(reader, tables, names);
    StagedReferences references =
        new StagedReferences(project, staging.sql(), staged, LikelyKeys.assumed(profiles));
    Map<String, SourceTable> sources = sources(profiles, names, references, model != null);
    SourceLinks links = new SourceLinks(staging.sql(), staged, sources, references);
    ColumnScorer scorer = new ColumnScorer(links, new ValueMatcher(names));
    TablePairing stated = new TablePairing();
    List<SourceTable> open = new ArrayList<>();
    for (SourceTable source : sources.values()) {
      boolean isNamed = !request.tables().isEmpty() && wanted.contains(source.name());
      Optional<TargetTable> target =
          model != null
              ? statedInModel(source, targets, isNamed)
              : statedInDestination(source, targets, connection, isNamed);
      target.ifPresent(
          table ->
              stated.put(
                  source,
                  new TableMatcher.Match(
                      table,
                      Confidence.STATED,
                      isNamed && request.to() != null ? "as asked" : "the project says so")));
      boolean isHere =
          model != null
              ? !source.spec().isMadeByPlaybook()
              : connection.equals(choicesOf(source.name()).connection())
                  && !choicesOf(source.name()).isKeptBack();
      if (target.isEmpty() && (isHere || (isNamed && model != null))) {
        open.add(source);
      }
    }
    TablePairing pairing =
        new TableMatcher(
                open,
                sources.values(),
                model == null ? targets : targets.stream().filter(this::isUnlisted).toList(),
                links,
                scorer)
            .match(stated);
    return wanted.stream()
        .flatMap(name -> Stream.ofNullable(sources.get(name)))
        .map(source -> describe(source, pairing, links, scorer, model != null))
        .toList();
  }

  private Suggestion describe(
      SourceTable source,
      TablePairing pairing,
      SourceLinks links,
      ColumnScorer scorer,
      boolean toModel) {
    stop.check();
    TableChoices own = choicesOf(source.name());
    TableMatcher.Match match = pairing.of(source.name()).orElse(null);
    boolean isDone =
        match != null && (toModel ? !isUnlisted(match.target()) : source.spec().losses() != null);
    Suggestion suggestion =
        match != null && !isDone
            ? new FieldMatcher(source, toModel ? own.withoutFields() : own, match, pairing, links)
                .suggest(scorer)
            : new Suggestion(
                source.name(),
                match == null ? null : match.target().name(),
                match == null ? null : match.confidence(),
                match != null
                    ? match.reason()
                    : own.isKeptBack() && !toModel
                        ? "it says \"restore: false\", which only --to overrides"
                        : own.connection() == null && !toModel
                            ? "the project has no destination"
                            : "nothing is like it",
                links.proposals(source, Map.of()),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    SuggestionWriter writer = new SuggestionWriter(editor, request.least());
    TargetTable target = match == null ? null : match.target();
    if (toModel && !isDone) {
      writer.writeModelTable(
          suggestion,
          source,
          own,
          target,
          own.connection() != null && !isApplication(own.connection()));
    } else if (!isDone) {
      writer.write(suggestion, source, own, target);
    }
    return suggestion;
  }

  private Map<String, SourceTable> sources(
      Map<String, ColumnProfiler.Columns> profiles,
      NameReader names,
      StagedReferences references,
      boolean toModel) {
    Map<String, Phrase> tableNames = names.tables(profiles.keySet());
    Map<String, Set<String>> sensitive = SensitiveColumns.of(project, staged);
    Map<String, SourceTable> sources = new LinkedHashMap<>();
    profiles.forEach(
        (name, profile) -> {
          TableSpec spec = project.table(name).orElseThrow();
          if (!toModel || spec.model() == null) {
            sources.put(
                name,
                SourceTable.of(
                    spec,
                    requireNonNull(staged.get(name)),
                    requireNonNull(tableNames.get(name)),
                    references.keyOf(name),
                    profile,
                    names,
                    sensitive.getOrDefault(name, Set.of())));
          }
        });
    return sources;
  }

  private Optional<TargetTable> statedInDestination(
      SourceTable source, List<TargetTable> targets, String connection, boolean isNamed) {
    TableChoices own = choicesOf(source.name());
    if (isNamed && request.to() != null) {
      TargetTable asked = asked(targets, request.to());
      if (own.has("to") && !find(targets, source.spec().to()).equals(Optional.of(asked))) {
        throw source
            .spec()
            .refuse(
                "to",
                "goes to \""
                    + source.spec().to()
                    + "\" already. Change or remove that line first.");
      }
      return Optional.of(asked);
    }
    if (!connection.equals(own.connection())
        || (source.spec().destination() == null && !own.has("to"))) {
      return Optional.empty();
    }
    Optional<TargetTable> target = find(targets, source.spec().to());
    if (target.isEmpty() && own.has("to") && source.spec().destination() != null) {
      throw source
          .spec()
          .refuse(
              "to",
              "goes to \""
                  + source.spec().to()
                  + "\", but \""
                  + connection
                  + "\" has no such table. "
                  + Messages.suggest(source.spec().to(), namesOf(targets)));
    }
    return target.filter(any -> !own.isKeptBack());
  }

  /** A model's table that reads what a staged table reads is that table's target. */
  private Optional<TargetTable> statedInModel(
      SourceTable source, List<TargetTable> targets, boolean isNamed) {
    if (isNamed && request.to() != null) {
      TargetTable asked = asked(targets, request.to());
      if (!isUnlisted(asked)) {
        throw new RefusedException(
            "layover.yml has a table \""
                + asked.name()
                + "\" already. Change it there, or remove it first.");
      }
      return Optional.of(asked);
    }
    return project.tables().stream()
        .filter(
            spec ->
                spec.model() != null
                    && spec.isRead()
                    && Objects.equals(spec.query(), source.spec().query())
                    && (spec.query() != null || spec.from().equals(source.spec().from())))
        .flatMap(spec -> find(targets, spec.name()).stream())
        .findFirst();
  }

  /**
   * Returns the model that is asked for, or the project's if its destination cannot take other
   * tables.
   */
  private @Nullable Model modelToFill(List<String> wanted) {
    Model own = root.find("model").map(Model::named).orElse(null);
    if (request.model() != null) {
      Model asked = Model.named(request.model());
      if (own != null && !own.name().equals(asked.name())) {
        throw new RefusedException(
            "layover.yml has \"model: "
                + own.name()
                + "\". Leave out --model, or change that line.");
      }
      return asked;
    }
    boolean needsModel =
        wanted.stream()
            .anyMatch(
                name ->
                    project.table(name).orElseThrow().model() == null
                        && Optional.ofNullable(choicesOf(name).connection())
                            .map(this::isApplication)
                            .orElse(true));
    return needsModel ? own : null;
  }

  private boolean isApplication(String connection) {
    return Names.find(connection, project.connections().values(), ConnectionSpec::name)
        .map(ConnectionSpec::application)
        .isPresent();
  }

  private boolean isUnlisted(TargetTable modelTable) {
    return root.get("tables").find(modelTable.name()).isEmpty();
  }

  /**
   * A destination that cannot list its tables is asked for those that the project or the user
   * names.
   */
  private List<Table> tablesOf(Destination destination, String connection) {
    Stream<String> named =
        Stream.concat(
            Stream.ofNullable(request.to()),
            project.tables().stream()
                .filter(spec -> connection.equals(spec.destination()))
                .map(TableSpec::to));
    List<Table> tables =
        Stream.concat(
                destination.catalog().tables().stream(),
                named.flatMap(name -> destination.find(name).stream()))
            .filter(table -> !table.view())
            .distinct()
            .toList();
    if (tables.stream().allMatch(table -> table.columns().size() <= 1)) {
      throw new RefusedException(
          "\""
              + connection
              + "\" shows no tables with columns to propose.\nCheck that it is the right database. For an API, write a definition and use --model. To create tables like the source's: layover restore --create-tables");
    }
    return tables;
  }

  private static TargetTable asked(List<TargetTable> targets, String name) {
    return find(targets, name)
        .orElseThrow(
            () ->
                new RefusedException(
                    "--to: there is no table \""
                        + name
                        + "\" to go to. "
                        + Messages.suggest(name, namesOf(targets))));
  }

  private static Optional<TargetTable> find(List<TargetTable> targets, String name) {
    return new Catalog(targets.stream().map(TargetTable::table).toList())
        .find(name)
        .flatMap(
            table ->
                targets.stream()
                    .filter(target -> target.table().fullName().equals(table.fullName()))
                    .findFirst());
  }

  private static List<String> namesOf(List<TargetTable> targets) {
    return targets.stream().map(TargetTable::name).toList();
  }

  private TableChoices choicesOf(String table) {
    return requireNonNull(choices.get(table));
  }
}
