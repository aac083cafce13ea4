// The review of a game that is over. It is asked for apart from the game, since it takes seconds.
import { ChancesCard } from "./chances.js";
import { SuspicionCard } from "./suspicion.js";

export class Review {
  constructor(replay) {
    this.replay = replay;
    this.chances = new ChancesCard(replay);
    this.suspicion = new SuspicionCard(replay);
    this.node = this.chances.node;
  }

  async onStory(story) {
    const { replay, chances, suspicion } = this;
    const view = replay.isLive ? null : story.view;
    if (view === this.view) return;
    this.view = view;
    // Nothing of the last view may stay in sight while the next is worked out.
    chances.show(view && { isPending: true });
    suspicion.show(null);
    if (!view) return;
    const found = await replay.source
      .review({ view })
      .catch((error) => ({ no_chances: error.message }));
    if (view !== this.view) return;
    chances.show(found);
    suspicion.show(found.suspicion);
  }

  onStep(step) {
    this.chances.onStep(step);
    this.suspicion.onStep(step);
  }
}
