package dev.layover.setup.app;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.project.TableSpec;
import dev.layover.project.yaml.YamlText;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds which of the source's users the destination has, and drafts what to do about the others.
 */
record UserPairing(ModelledSource source, ModelledDestination destination, List<String> notes) {
  private static final String USERS = "users";
  private static final String EMAIL = "email";
  private static final List<String> NAMES = List.of("user_name", "name");
  private static final List<String> COLUMNS = List.of(EMAIL, "user_name", "name");

  /** Returns the lines for the table of users. */
  List<String> lines() {
    TableSpec spec = destination.spec(USERS);
    if (spec.match() == null
        || !spec.match().by().equals(List.of(EMAIL))
        || destination.side().filter(side -> side.reads(USERS)).isEmpty()) {
      return List.of();
    }
    List<Map<String, String>> ours = new ArrayList<>();
    List<Map<String, String>> theirs = new ArrayList<>();
    source.read(USERS, COLUMNS, ours::add);
    try (ModelledSource there = destination.asSource()) {
      there.read(USERS, COLUMNS, theirs::add);
    }
    Map<String, List<Map<String, String>>> oursByEmail = index(ours, EMAIL);
    Map<String, List<Map<String, String>>> theirsByEmail = index(theirs, EMAIL);
    List<Map<String, String>> lacking =
        new ArrayList<>(
            ours.stream().filter(user -> !theirsByEmail.containsKey(keyOf(user, EMAIL))).toList());
    List<Map<String, String>> free =
        theirs.stream()
            .filter(user -> user.containsKey(EMAIL) && !oursByEmail.containsKey(keyOf(user, EMAIL)))
            .collect(Collectors.toList());
    List<String> pairs = new ArrayList<>();
    NAMES.forEach(column -> pairBy(column, lacking, free, pairs));

    String example =
        theirs.stream()
            .flatMap(user -> Stream.ofNullable(user.get(EMAIL)))
            .findFirst()
            .orElse("someone@example.com");
    String fate =
        spec.create() ? "would be created" : "would fail, as Layover cannot create them there";
    String summary =
        destination.title()
            + " lacks "
            + Messages.number(lacking.size())
            + " of the "
            + count(ours.size(), "user")
            + (lacking.isEmpty() ? "." : ", who " + fate + ".");
    notes.add(
        summary
            + (lacking.isEmpty()
                ? ""
                : " To map them all to one user instead, give \"users\" in layover.yml \"match: {otherwise: "
                    + example
                    + "}\".")
            + (pairs.isEmpty()
                ? ""
                : " Paired by name, with another email: "
                    + count(pairs.size(), "user")
                    + ". See the lines marked CHECK."));
    List<String> lines =
        new ArrayList<>(List.of("# Users are matched by email. " + YamlText.comment(summary)));
    if (!lacking.isEmpty() || !pairs.isEmpty()) {
      lines.add("match:");
      lines.add(
          "  # otherwise: "
              + YamlText.comment(YamlText.scalar(example))
              + "  # the one user who stands for all those");
      lines.add("  pairs:  # an email in the source: that person's in the destination");
      lines.addAll(pairs);
      lacking.stream()
          .flatMap(user -> Stream.ofNullable(user.get(EMAIL)))
          .limit(50)
          .forEach(email -> lines.add("    # " + YamlText.comment(YamlText.scalar(email)) + ":"));
    }
    return lines;
  }

  /** Pairs the users who alone have a name on each side, and takes them off both lists. */
  private static void pairBy(
      String column,
      List<Map<String, String>> lacking,
      List<Map<String, String>> free,
      List<String> pairs) {
    Map<String, List<Map<String, String>>> theirs = index(free, column);
    index(lacking, column)
        .forEach(
            (name, ours) -> {
              List<Map<String, String>> same = theirs.getOrDefault(name, List.of());
              String email = ours.get(0).get(EMAIL);
              if (ours.size() == 1 && same.size() == 1 && email != null) {
                pairs.add(
                    "    "
                        + YamlText.scalar(email)
                        + ": "
                        + YamlText.scalar(requireNonNull(same.get(0).get(EMAIL)))
                        + "  # CHECK: both have the "
                        + column
                        + " "
                        + YamlText.comment(name));
                lacking.remove(ours.get(0));
                free.remove(same.get(0));
              }
            });
  }

  private static Map<String, List<Map<String, String>>> index(
      List<Map<String, String>> users, String column) {
    return users.stream()
        .filter(user -> user.containsKey(column))
        .collect(
            Collectors.groupingBy(user -> keyOf(user, column), TreeMap::new, Collectors.toList()));
  }

  private static String keyOf(Map<String, String> user, String column) {
    return user.getOrDefault(column, "").toLowerCase(Locale.ROOT);
  }
}
