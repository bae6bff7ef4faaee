//! Run and test agent hooks, or host them in your own agent.
