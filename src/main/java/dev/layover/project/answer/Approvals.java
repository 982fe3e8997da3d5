package dev.layover.project.answer;

import dev.layover.project.Project;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.project.yaml.YamlText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the client has said of the lines of the mapping sheet, by line. */
public record Approvals(Map<String, Approval> byLine) {
  public static final String FILE = "answers/mapping.yml";

  private static final List<String> KEYS = List.of("version", "approved", "comment", "loaded");

  /**
   * The client's word on one line.
   *
   * @param version a digest of the line as the client saw it. The word holds only for that
   * @param loaded when and by whom the sheet was loaded
   */
  public record Approval(String version, boolean isApproved, String comment, String loaded) {}

  public static Approvals read(Project project) {
    Path file = project.folder().resolve(FILE);
    Map<String, Approval> byLine = new LinkedHashMap<>();
    if (Files.exists(file)) {
      for (YamlNode line : Yaml.read(TextFiles.read(file), FILE).entries()) {
        byLine.put(
            line.name(),
            new Approval(
                line.only(KEYS).get("version").text(),
                line.get("approved").flag(),
                line.find("comment").map(YamlNode::textOrEmpty).orElse(""),
                line.get("loaded").text()));
      }
    }
    return new Approvals(byLine);
  }

  /** Returns the client's word on a line, unless the line has changed since. */
  public Optional<Approval> of(String line, String version) {
    return Optional.ofNullable(byLine.get(line))
        .filter(approval -> approval.version().equals(version));
  }

  /** Returns the text of {@link #FILE}. */
  public String yaml() {
    StringBuilder yaml =
        new StringBuilder(
            "# What the client has said of each line of the mapping sheet. layover sheet --load writes this file.\n");
    byLine.forEach(
        (line, approval) ->
            yaml.append(
                "%s: {version: %s, approved: %s%s, loaded: %s}\n"
                    .formatted(
                        YamlText.quoted(line),
                        YamlText.quoted(approval.version()),
                        approval.isApproved(),
                        approval.comment().isEmpty()
                            ? ""
                            : ", comment: " + YamlText.quoted(approval.comment()),
                        YamlText.quoted(approval.loaded()))));
    return yaml.toString();
  }
}
