package dev.layover.web.screen;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.Layover;
import dev.layover.api.request.SuggestRequest;
import dev.layover.profile.ColumnProfile;
import dev.layover.run.RefusedException;
import dev.layover.suggest.Confidence;
import dev.layover.suggest.Suggestion;
import dev.layover.suggest.edit.FieldForm;
import dev.layover.suggest.edit.MappingEdit;
import dev.layover.suggest.edit.TableMapping;
import dev.layover.web.http.MaskedJson;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table's staged columns beside its destination's, and the calls that change them. */
public record MappingScreen(Layover layover) {
  private record Subject(String table, @Nullable String column) {}

  private record Previewing(String table, @Nullable MappingEdit edit, String where) {}

  private record Proposal(String column, Confidence confidence, String reason, FieldForm field) {}

  public void addTo(Routes routes) {
    routes.page(
        "mapping",
        "mapping",
        request -> {
          TableChoice choice = TableChoice.of(layover, request);
          return new Page(
              "Mapping", "Mapping", List.of("preview", choice.table()), choice.with(Map.of()));
        });
    routes.call("mapping/read", Subject.class, asked -> layover.mapping(asked.table()));
    routes.call(
        "mapping/preview",
        Previewing.class,
        asked -> layover.previewMapping(asked.table(), asked.edit(), asked.where()));
    routes.call("mapping/save", MappingEdit.class, this::save);
    routes.call("mapping/suggest", Subject.class, asked -> suggest(asked.table()));
    routes.call(
        "mapping/values",
        Subject.class,
        asked ->
            layover
                .commonestValues(asked.table(), requireNonNullElse(asked.column(), ""))
                .entrySet()
                .stream()
                .map(each -> new ColumnProfile.Value(each.getKey(), each.getValue()))
                .toList());
  }

  /** The page has only a mask in place of a secret, and would save that. */
  private TableMapping save(MappingEdit edit) {
    TableMapping now = layover.mapping(edit.table());
    Object shown =
        edit.kind() == MappingEdit.Kind.RULE
            ? now.rules()
            : now.targets().stream()
                .filter(target -> target.name().equals(edit.subject()))
                .toList();
    if ((edit.field() != null || edit.rule() != null) && !MaskedJson.isShownWhole(shown)) {
      throw new RefusedException(
          "This has one of the project's secrets in it, which the console does not show. Change it in layover.yml.");
    }
    return layover.editMapping(edit);
  }

  private Map<String, ?> suggest(String table) {
    Suggestion found =
        layover.suggest(new SuggestRequest(List.of(table), null, null, null)).tables().stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "Nothing can be proposed for this table. Map it by hand."));
    return Map.of(
        "to", requireNonNullElse(found.to(), ""),
        "reason", found.reason(),
        "references", found.references(),
        "fields",
            found.fields().stream()
                .map(
                    field ->
                        new Proposal(
                            field.field(), field.confidence(), field.reason(), FieldForm.of(field)))
                .toList());
  }
}
