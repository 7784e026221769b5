-- Under Quarto, sets the tables aside until report.lua takes them back. Quarto's own filters have nothing to add to
-- them, yet would spend most of their time going through the cells.

local shelf = pandoc.List()
package.loaded["ptareport.shelf"] = shelf -- the one table that Quarto lets filters share

function Pandoc(doc)
  doc.blocks = doc.blocks:walk({
    Table = function(tbl)
      shelf:insert(tbl)
      return pandoc.Div({}, { shelved = tostring(#shelf) })
    end,
  })
  return doc
end
