export type { Season } from "../model/seasons";
