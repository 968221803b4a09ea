#set text(size: 11pt, font: ("Libertinus Serif", "DejaVu Sans"))
#set par(spacing: 0.9em)
#set table(stroke: 0.4pt + luma(150), inset: 4.5pt)
#show table: block.with(breakable: false)
#set math.mat(column-gap: 0.9em, align: right)
#let faint = luma(90)
#let pen = 0.6pt + black
#let blank(label, width) = [#label #box(width: width, stroke: (bottom: pen))]

#let space(lines, ticks) = if ticks.len() > 0 {
  let tick(word) = box[#box(width: 4.5mm, height: 4.5mm, stroke: pen, baseline: 22%) #h(0.2em) #word]
  par(leading: 0.9em, ticks.map(tick).join(h(1.6em)))
} else {
  let rule(at) = block(height: 8.5mm, width: 100%, spacing: 0pt, stroke: (top: if at > 0 { 0.3pt + luma(190) }))
  let rules = range(lines).map(rule)
  block(stroke: pen, width: if lines == 1 { 90mm } else { 100% }, breakable: false, rules.join())
}

// A proof's question is long, and would leave half a page empty if it could not break.
#let part(number, id, points, question, lines, ticks) = block(breakable: lines > 5, above: 1.3em, width: 100%)[
  #block(sticky: true)[#strong(number) #h(0.5em) #text(fill: faint, size: 9pt)[#raw(id) #h(1fr) #points]]
  #question
  #block(above: 0.8em, breakable: false)[
    #if lines > 5 { text(fill: faint, size: 9pt)[Your answer to #number] }
    #space(lines, ticks)
  ]
]

#let exercise(title, introduction, parts) = {
  block(sticky: true, breakable: false, above: 1.8em)[#text(size: 13pt, weight: "bold", title) #parbreak() #introduction]
  parts.join()
}

#let paper(number, title, points, who, is-spare, exercises) = {
  let (start, end) = ("start", "end").map(edge => label(edge + str(number)))
  set page(header: context {
    let before = locate(start).page() - 1
    text(size: 9pt, fill: faint)[#who #h(1fr) Page #(here().page() - before) of #(locate(end).page() - before)]
  })
  [#metadata(none)#start]
  text(size: 17pt, weight: "bold", title)
  parbreak()
  if is-spare {
    block(above: 2em)[#blank([Name], 75mm) #h(1fr) #blank([Id], 45mm)]
  } else {
    block(above: 2em)[#text(size: 13pt, who) #h(1fr) #blank([Signature], 50mm)]
  }
  [#points in all. Your numbers are your own. Only what is in the boxes is marked; work in the margins or on other paper.]
  exercises.join()
  [#metadata(none)#end]
}

// Printed on both sides, the next paper must not start on this one's back.
#let next-sheet = pagebreak(to: "odd", weak: true)

#let key(who, rows) = block(breakable: rows.len() > 20, above: 1.4em, {
  set text(size: 9pt)
  grid(
    columns: (auto, auto, 1fr, 1.6fr),
    inset: 3.5pt,
    stroke: 0.4pt + luma(150),
    grid.header(grid.cell(colspan: 2, strong(who)), [Right], [Known mistakes]),
    ..rows.flatten(),
  )
})

#let model(number, id, body) = block(breakable: false, above: 1.4em)[*Model #number* #raw(id) #parbreak() #body]
