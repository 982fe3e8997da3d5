package dev.layover.backup.read;

import static java.util.Objects.requireNonNull;

import dev.layover.backup.attachment.AttachmentRows;
import dev.layover.backup.attachment.DocumentReader;
import dev.layover.backup.attachment.UnclaimedFiles;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.ExtractSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.UserChannel;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.ParentRows;
import dev.layover.spi.Source;
import dev.layover.spi.schema.Table;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks a source for a table's rows or files. */
record Extracts(
    Project project,
    Sources sources,
    EarlierRounds earlierRounds,
    UserChannel user,
    DocumentReader reader,
    UnclaimedFiles unclaimed,
    int threads) {
  Extract of(TableSpec spec, String name) {
    return spec.isAttachmentTable() ? files(spec, name) : rows(spec, name);
  }

  /**
   * Returns the rows as the source gives them, which for some sources is packed: one whole document
   * in each row.
   */
  Extract rawRows(TableSpec spec, String name) {
    Source source = sources.source(name);
    Table table = sources.table(spec, name);
    ParentRows parentRows =
        sources
            .parentReference(spec, name)
            .map(
                reference -> {
                  List<String> columns = source.parentColumns(requireNonNull(table));
                  return earlierRounds.parents(
                      spec,
                      project.table(reference.table()).orElseThrow(),
                      name,
                      columns.subList(0, columns.size() - 1),
                      reference.referred());
                })
            .orElse(null);
    ExtractRequest request = request(spec, name, parentRows);
    return ReadJob.explainingFailures(
        spec,
        name,
        () ->
            table == null
                ? ofQuery(request, spec, name)
                : ofTable(source, table, inUtc(request, spec, name, table)));
  }

  private Extract ofTable(Source source, Table table, ExtractRequest request) {
    return source
        .extractFiles(table, request, reader::read)
        .orElseGet(() -> source.extract(table, request));
  }

  private Extract ofQuery(ExtractRequest request, TableSpec spec, String name) {
    Source source = sources.source(name);
    String query = requireNonNull(spec.forSource(name).query());
    // Some databases refuse a limit on a query that has an order of its own.
    boolean isOrdered = query.matches("(?is).*\\border\\s+by\\b.*");
    return source.extract(
        query,
        zones(spec, name)
            .applyTo(
                request,
                source,
                () -> source.columns(query, request),
                probe ->
                    source.extract(
                        query,
                        isOrdered
                            ? request.with(requireNonNull(probe.filter()), request.limit())
                            : probe)));
  }

  /** Returns the request with the project's time zone worked into its filter. */
  ExtractRequest inUtc(ExtractRequest request, TableSpec spec, String name, Table table) {
    Source source = sources.source(name);
    return zones(spec, name)
        .applyTo(request, source, table::columns, probe -> source.extract(table, probe));
  }

  FilterZones zones(TableSpec spec, String name) {
    return new FilterZones(project, spec, name, () -> earlierRounds.keepsUtc(spec));
  }

  private Extract rows(TableSpec spec, String name) {
    if (!sources.source(name).hasUnknownColumns()) {
      return rawRows(spec, name);
    }
    LandingTable packed = earlierRounds.packed(spec, name);
    Extract plain =
        ReadJob.explainingFailures(
            spec,
            name,
            () ->
                sources
                    .source(name)
                    .unpack(
                        requireNonNull(sources.table(spec, name)),
                        request(spec, name, null),
                        earlierRounds.rowsOf(packed)));
    return new Extract(
        plain.columns(),
        plain.estimatedRows(),
        false,
        packed.relation(),
        plain.rows(),
        plain.findings());
  }

  private Extract files(TableSpec spec, String name) {
    AttachmentsSpec files = requireNonNull(spec.attachments());
    TableSpec owner = project.table(files.owner()).orElseThrow();
    AttachmentRows rows =
        new AttachmentRows(
            files,
            earlierRounds.parents(
                spec, owner, name, AttachmentsSpec.columns(files.from(), "by"), List.of()),
            user,
            reader,
            () -> unclaimed.folder(files, sources.tree(files)),
            threads);
    if (files.isInRows()) {
      return rows.fromRows(
          spec,
          rows(spec, name),
          Optional.ofNullable(sources.table(spec, name))
              .filter(table -> !sources.source(name).hasUnknownColumns())
              .map(Table::key)
              .orElse(List.of()));
    }
    return files.from().isEmpty()
        ? rows.fromSource(sources.source(name), sources.table(owner, name))
        : rows.fromSubfolders();
  }

  private ExtractRequest request(TableSpec spec, String name, @Nullable ParentRows parentRows) {
    ExtractSpec extractSpec = spec.extract();
    return new ExtractRequest(
        extractSpec.filter(),
        extractSpec.limit(),
        project.chunkRows(),
        project.chunkBytes(),
        requireNonNull(extractSpec.sources().get(name)),
        threads,
        parentRows);
  }
}
