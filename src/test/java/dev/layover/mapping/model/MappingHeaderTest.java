package dev.layover.mapping.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.project.TableSpec;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The header's digests are stored in staging. If one changes, restored rows look edited. */
class MappingHeaderTest {
  @Test
  void digestsKeepTheValuesThatEarlierVersionsStored() {
    Column id = Column.of("client_id", ColumnType.of("bigint", "int8"));
    Column code = Column.of("code", ColumnType.of("text", "text"));
    Table table =
        new Table("public", "matter", false, false, List.of(id, code), List.of(), List.of());
    Target target =
        new Target(
            table,
            List.of(new Target.Field(id, ValueKind.KEY), new Target.Field(code, ValueKind.TEXT)),
            List.of());
    List<Mapping.Field> fields =
        List.of(
            Mapping.Field.of(id, expression(new Expression.Staged("client"), "int8", "\"client\"")),
            Mapping.Field.of(
                code,
                expression(
                    new Expression.Query("upper(name)", null, "", null), "text", "upper(name)")));
    Reference client =
        new Reference(
            "client",
            List.of(),
            staged("clients"),
            List.of("id"),
            null,
            List.of(
                new Reference.Slot(0, true, "id", 0, 1, false),
                new Reference.Slot(1, false, "code", -1, 1, true)),
            ReferenceNone.NOTHING,
            true);
    RowProgram program =
        new RowProgram(
            2, List.of(), List.of(), Map.of(), Map.of(), null, null, Set.of(), List.of());
    Mapping mapping =
        new Mapping(
            TableSpec.bare("matters", "crm"),
            staged("matters"),
            "crm",
            target,
            fields,
            List.of(client),
            List.of(),
            List.of(),
            -1,
            List.of(),
            null,
            List.of(),
            Set.of(),
            program,
            List::of,
            List::of,
            List::of);

    JournalEntry.Header header = mapping.journalHeader();

    // The start of sha256sum's output for these lines, joined without line breaks:
    // [client_id="client":int8, code=upper(name):text] [clientclients[id][Slot[field=0,
    //  nullable=true, column=id, keyPart=0, keySize=1, kept=false], Slot[field=1, nullable=false,
    //  column=code, keyPart=-1, keySize=1, kept=true]]]
    assertThat(header.mapping()).isEqualTo("c933ca15749320ab");
    assertThat(header.columns()).containsExactly("client", "=3408c3356cc943e4");
  }

  private static Expression expression(Expression.Computation how, String type, String definition) {
    return new Expression(0, "", how, type, List.of(), List.of(), false, definition, false, false);
  }

  private static StagedTable staged(String name) {
    return new StagedTable(1, name, SourceSchema.empty(""), Map.of(), 0, null, null);
  }
}
