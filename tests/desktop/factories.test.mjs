import { FACTORY_TOURS } from "./factory-tours.mjs";
import { testTours } from "./tours.mjs";

testTours(FACTORY_TOURS);
