/** A node's last three minutes of one measure, with its value now or under the pointer. */

import "uplot/dist/uPlot.min.css";
import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Node } from "../data/types.ts";
import { Swatch } from "../ui/parts.tsx";
import { useSize } from "../ui/size.ts";

type Sample = Node["history"][number];

export interface Measure {
  readonly title: string;
  readonly lines: readonly { name?: string; colour: string; of(load: Node["load"]): number }[];
  /** The axis reaches at least this high, so that noise does not look like load. */
  readonly leastTop: number;
  format(value: number): string;
}

const SHORTEST_SPAN_S = 30;

export function Chart({ measure, node }: { measure: Measure; node: Node }) {
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const [plot, setPlot] = useState<uPlot>();
  const [pointed, setPointed] = useState<number>();

  useEffect(() => {
    if (!box.current || !size) return;
    const made = new uPlot(
      { ...options(measure, node.id, setPointed), ...size },
      columns(measure, node),
      box.current,
    );
    setPlot(made);
    return () => made.destroy();
  }, [size]);

  useEffect(() => plot?.setData(columns(measure, node)), [node.history]);

  const load = (pointed === undefined ? undefined : node.history.at(pointed)) ?? node.load;
  return (
    <figure class="chart">
      <figcaption>
        <span class="dim">{measure.title}</span>
        {measure.lines.map(({ name, colour, of }) => (
          <span key={name} class="named">
            {name && <Swatch colour={colour} />}
            <span>
              {name && <small>{name} </small>}
              <b>{measure.format(of(load))}</b>
            </span>
          </span>
        ))}
      </figcaption>
      <div ref={box} class="plot" />
    </figure>
  );
}

/** Times count back from the newest sample, so that the browser's clock does not matter. */
function columns({ lines }: Measure, { history }: Node): uPlot.AlignedData {
  const seconds = (sample: Sample) => Date.parse(sample.at) / 1000;
  const times = history.map((sample) => seconds(sample) - seconds(history[history.length - 1]));
  return [times, ...lines.map(({ of }) => history.map(of))];
}

function options(measure: Measure, syncKey: string, onPoint: (sample?: number) => void) {
  const axis: uPlot.Axis = { stroke: "#93a1b7", font: "11px sans-serif", ticks: { show: false } };
  const timeBack = (seconds: number) => (seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`);
  return {
    legend: { show: false },
    padding: [8, 14, 0, 0],
    cursor: { y: false, drag: { x: false, y: false }, sync: { key: syncKey } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    scales: {
      x: { time: false, range: ({ data }) => [Math.min(data[0][0] ?? 0, -SHORTEST_SPAN_S), 0] },
      y: { range: (_plot, _least, most) => [0, Math.max(measure.leastTop, most * 1.15)] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        grid: { show: false },
        incrs: [10, 30, 60, 300, 600],
        values: (_plot, splits) => splits.map((seconds) => (seconds === 0 ? "now" : timeBack(seconds))),
      },
      {
        ...axis,
        size: 58,
        space: 26,
        grid: { stroke: "#222d3f", width: 1 },
        values: (_plot, splits) => splits.map(measure.format),
      },
    ],
    series: [
      {},
      ...measure.lines.map(({ colour }) => ({
        stroke: colour,
        fill: `${colour}22`,
        width: 1.5,
        points: { show: false },
      })),
    ],
  } satisfies Partial<uPlot.Options>;
}
