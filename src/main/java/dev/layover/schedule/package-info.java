/** Runs procedures at the times of their schedules, with db-scheduler on staging. */
package dev.layover.schedule;
