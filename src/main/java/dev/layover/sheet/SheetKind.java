package dev.layover.sheet;

/** What a workbook asks about. */
public enum SheetKind {
  USERS(new UsersSheet()),
  VALUES(new ValuesSheet()),
  DUPLICATES(new DuplicatesSheet()),
  FINDINGS(new FindingsSheet()),
  MAPPING(new MappingSheet());

  @SuppressWarnings("ImmutableEnumChecker") // A sheet has no state.
  final Sheet sheet;

  SheetKind(Sheet sheet) {
    this.sheet = sheet;
  }
}
