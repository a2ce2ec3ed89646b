import { PULL_TOURS } from "./pull-tours.mjs";
import { testTours } from "./tours.mjs";

testTours(PULL_TOURS);
