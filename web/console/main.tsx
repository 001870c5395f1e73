/** The operator console's entry. */

import "./ui/base.css";
import "./ui/controls.css";
import "./ui/layout.css";
import { render } from "preact";
import { App } from "./shell/app.tsx";

render(<App />, document.body);
