// A chart's shapes with its labels set over them. `unit` is the length of one of its pixels.
#let chart(parts, unit, alt: none) = box(width: parts.width * unit, height: parts.height * unit, {
  place(top + left, image(bytes(parts.shapes), format: "svg", width: 100%, alt: alt))
  for label in parts.labels {
    // A box of no height whose middle is the label's anchor, and whose top is its baseline.
    let reach = 1000 * unit
    let words = text(
      font: "Noto Sans", size: label.size * unit, fill: rgb(label.colour),
      top-edge: "baseline", bottom-edge: "baseline", label.text,
    )
    let (side, shift) = (start: (left, 0), middle: (center, -0.5), end: (right, -1)).at(label.anchor)
    place(top + left, dx: label.x * unit, dy: label.y * unit, rotate(
      label.angle * 1deg, origin: top + left,
      move(dx: shift * reach, box(width: reach, height: 0pt, align(top + side, words))),
    ))
  }
})
