package dev.layover.contract;

import dev.layover.testing.Engine;

/** A contract that is tested on one kind of database. */
interface OnEngine {
  Engine engine();
}
