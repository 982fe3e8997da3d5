package dev.layover.schedule;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * Where one procedure's schedule stands. Times are in its own zone.
 *
 * @param next null while it is paused
 * @param last the last time at which it was due and not paused
 * @param outcome what came of that, in words
 */
public record ScheduleStatus(
    String procedure,
    String cron,
    @JsonProperty("time_zone") String timeZone,
    boolean paused,
    @Nullable String next,
    @Nullable String last,
    @Nullable String outcome) {}
