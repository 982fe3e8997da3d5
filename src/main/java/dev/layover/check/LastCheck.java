package dev.layover.check;

import java.util.List;

/** When the last check ended, whether a run has started since, and what it found. */
public record LastCheck(String checkedAt, boolean precedesRun, List<Finding> findings) {}
