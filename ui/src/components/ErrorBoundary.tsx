import { Component, type ReactNode } from "react";

import { type Failure, logFailure, toFailure } from "../engine/failure";

interface Props {
  fallback: (failure: Failure) => ReactNode;
  children: ReactNode;
}

interface State {
  failure: Failure | null;
}

/** Shows `fallback` if its children throw, so that the window does not go blank. */
export class ErrorBoundary extends Component<Props, State> {
  override state: State = { failure: null };

  static getDerivedStateFromError(thrown: unknown): State {
    return { failure: toFailure(thrown) };
  }

  override componentDidCatch(thrown: unknown): void {
    logFailure("draw a part of the page")(thrown);
  }

  override render(): ReactNode {
    return this.state.failure ? this.props.fallback(this.state.failure) : this.props.children;
  }
}
