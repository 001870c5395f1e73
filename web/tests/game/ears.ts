/** Listens to what a page sends to the speakers. */

import type { Page } from "@playwright/test";

/** The amplitude in each ear, from 0 to 1. */
export type Heard = [left: number, right: number];

interface Tapped {
  hear?(hertz: number): Heard;
}

/** Runs in the page. Whatever is connected to the speakers is connected to an analyser for each ear as well. */
function tap(): void {
  const connect = AudioNode.prototype.connect as (
    this: AudioNode,
    to: AudioNode,
    output?: number,
  ) => AudioNode;
  let input: GainNode | undefined;

  function open(context: BaseAudioContext): GainNode {
    const stereo = new GainNode(context, { channelCount: 2, channelCountMode: "explicit" });
    const splitter = connect.call(stereo, new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
    const ears = [0, 1].map((ear) => connect.call(splitter, new AnalyserNode(context), ear) as AnalyserNode);
    const amplitude = (ear: AnalyserNode, hertz: number) => {
      const samples = new Float32Array(ear.fftSize);
      ear.getFloatTimeDomainData(samples);
      const part = (wave: (angle: number) => number) =>
        samples.reduce(
          (sum, value, n) => sum + value * wave((2 * Math.PI * hertz * n) / context.sampleRate),
          0,
        );
      return (2 * Math.hypot(part(Math.sin), part(Math.cos))) / samples.length;
    };
    (window as Tapped).hear = (hertz) => [amplitude(ears[0], hertz), amplitude(ears[1], hertz)];
    return stereo;
  }

  Object.assign(AudioNode.prototype, {
    connect(this: AudioNode, to: AudioNode) {
      if (to instanceof AudioDestinationNode) connect.call(this, (input ??= open(this.context)));
      return connect.call(this, to);
    },
  });
}

/** Call it before the page makes its first sound. Returns what tells how loud a pitch is now. */
export async function listenTo(page: Page): Promise<(hertz: number) => Promise<Heard>> {
  await page.evaluate(tap);
  return (hertz) => page.evaluate((pitch): Heard => (window as Tapped).hear?.(pitch) ?? [0, 0], hertz);
}
