import { setUpToolchain } from "../../cli/sandbox/toolchain";

// Once, before the workers start, so that they do not each install it.
export default async function installTools() {
  await setUpToolchain();
}
