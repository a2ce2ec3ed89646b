import "./styles/tokens.css";
import "./styles/base.css";
import "./kit/kit.css";
