package dev.layover.setup.app;

import static java.util.Objects.requireNonNull;

import dev.layover.project.app.Application;
import dev.layover.project.app.TableDefaults;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.spi.Connectors;
import dev.layover.text.Messages;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Drafts the tables of a project that goes through a model. The applications' definitions supply
 * the mapping, so the draft holds only what a person must decide.
 */
public final class ModelDraft {
  private static final String USERS = "users";
  private static final String PROJECT = "project_id";

  private static final String ONE_PROJECT =
      """
      -- The source has no projects, and the destination keeps every incident in one. Rename it here.
      create table projects as select 'migrated'::text as id, 'migrated'::text as key, 'Migrated'::text as name, false as is_public;
      update incidents set project_id = 'migrated';
      """;

  private static final String ALL_ARE_MEMBERS =
      """
      -- A user must be a member to be an author or an assignee. Everyone who is one becomes an agent.
      create table memberships as
      select id, 'migrated'::text as project_id, id as user_id, null::text as group_id, 'agent'::text as role from users
      where id in (select assignee_id from incidents union select caller_id from incidents union select author_id from comments);
      """;

  private final Model model;
  private final ModelledSource source;
  private final @Nullable ModelledDestination destination;
  private final StringBuilder yaml = new StringBuilder("tables:\n");
  private final List<String> tables = new ArrayList<>();
  private final List<String> unpaired = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Map<String, String> playbook = new LinkedHashMap<>();

  private ModelDraft(
      Model model, ModelledSource source, @Nullable ModelledDestination destination) {
    this.model = model;
    this.source = source;
    this.destination = destination;
  }

  /**
   * Reads both sides, and drafts the project.
   *
   * @param head the project's text so far, with its connections and its model
   * @param chosen the model's tables to take; empty for all that the source has
   */
  public static ModelDraft of(
      Connectors connectors,
      Path folder,
      String head,
      Model model,
      String from,
      @Nullable String to,
      List<String> chosen) {
    try (ModelledSource source = new ModelledSource(connectors, folder, head, model, from);
        ModelledDestination destination =
            to == null ? null : new ModelledDestination(connectors, folder, head, model, to)) {
      ModelDraft draft = new ModelDraft(model, source, destination);
      draft.addAll(chosen);
      return draft;
    }
  }

  public String yaml() {
    return yaml.toString();
  }

  public List<String> tables() {
    return tables;
  }

  /** Returns the tables that are only backed up. */
  public List<String> unpaired() {
    return unpaired;
  }

  public List<String> notes() {
    return notes;
  }

  /** Returns the SQL of each file that the playbook needs, by the file's name. */
  public Map<String, String> playbook() {
    return playbook;
  }

  private void addAll(List<String> chosen) {
    List<String> available = source.tables();
    for (String name : chosen) {
      if (!available.contains(name)) {
        throw new RefusedException(
            "--table: the source has no \""
                + name
                + "\" of the model. "
                + Messages.suggest(name, available));
      }
    }
    if (available.isEmpty()) {
      throw new RefusedException(
          "The source has no table that is named like one of the model "
              + model.name()
              + ".\nLeave out --model and the destination, back the source up, and then run: layover suggest --model "
              + model.name()
              + "\nOr describe it with a definition. See docs/guides/applications.md");
    }
    tables.addAll(
        chosen.isEmpty() ? available : available.stream().filter(chosen::contains).toList());
    tables.forEach(this::add);
    addProjectIfRequired();
    note("Only backed up, as the destination has no place for them: ", unpaired);
    note("Layover does not read these parts of the source: ", source.unread());
    source.side().ifPresent(side -> addPreparations(side, false));
    Optional.ofNullable(destination)
        .flatMap(ModelledDestination::side)
        .ifPresent(side -> addPreparations(side, true));
  }

  private void add(String name) {
    List<String> lines = new ArrayList<>(source.keysOf(name));
    String remark = "";
    source.side().ifPresent(side -> addPlaybook(side, name, Application.AS_SOURCE, "10"));
    if (destination != null && !destination.takes(name)) {
      unpaired.add(name);
      remark =
          destination
              .side()
              .flatMap(side -> side.application().lossReason(name))
              .map(reason -> ": " + YamlText.comment(reason))
              .orElse("");
      remark = "  # only backed up" + remark;
      if (destination.side().isEmpty()) {
        lines.add("restore: false");
      }
    } else if (destination != null) {
      destination
          .side()
          .ifPresent(side -> addPlaybook(side, name, Application.AS_DESTINATION, "20"));
      lines.addAll(destination.keysOf(source.spec(name), source.filledColumns(name)));
      lines.addAll(
          new ValueMapDraft(requireNonNull(model.tables().get(name)), notes)
              .lines(source.choices(name), destination.choices(name)));
      if (name.equals(USERS)) {
        lines.addAll(new UserPairing(source, destination, notes).lines());
      }
    }
    yaml.append("  ")
        .append(name)
        .append(lines.isEmpty() ? ": {}" : ":")
        .append(remark)
        .append('\n');
    lines.forEach(line -> yaml.append("    ").append(line).append('\n'));
  }

  /** Makes one project in the playbook, if the destination needs one and the source has none. */
  private void addProjectIfRequired() {
    if (destination == null
        || !tables.contains("incidents")
        || source.filledColumns("incidents").contains(PROJECT)
        || !destination.requires("incidents", PROJECT)) {
      return;
    }
    boolean hasMembers = tables.contains(USERS) && destination.takes("memberships");
    playbook.put("15-project.sql", ONE_PROJECT + (hasMembers ? ALL_ARE_MEMBERS : ""));
    // Authors must be members by the time of their incidents.
    yaml.insert(
        yaml.indexOf("\n  incidents:") + 1,
        "  projects: {source: playbook}\n"
            + (hasMembers ? "  memberships: {source: playbook}\n" : ""));
    notes.add(
        "The source has no projects, so playbook/15-project.sql puts every incident into one, \"Migrated\".");
  }

  private void addPlaybook(TableDefaults.Side side, String table, String role, String number) {
    side.keys(table, role)
        .flatMap(keys -> keys.find(TableDefaults.PLAYBOOK))
        .ifPresent(sql -> playbook.put(number + "-" + table + ".sql", sql.text().strip() + "\n"));
  }

  private void addPreparations(TableDefaults.Side side, boolean asDestination) {
    side.application()
        .preparations(asDestination)
        .forEach(
            step ->
                notes.add(
                    "First, in "
                        + side.connection()
                        + " ("
                        + side.application().title()
                        + "): "
                        + step));
  }

  private void note(String start, List<String> names) {
    if (!names.isEmpty()) {
      notes.add(start + String.join(", ", names) + ".");
    }
  }
}
