// One chart on a page of its own size, for a PNG.
#import "chart.typ": chart
#set page(width: auto, height: auto, margin: 4pt, fill: white)
#chart(json(bytes(sys.inputs.content)), 0.75pt)
