package dev.layover.contract;

/** What every destination does. */
interface DestinationContract
    extends TypesContract, KeysContract, OnceContract, TweakContract, MatchContract, UndoContract {}
