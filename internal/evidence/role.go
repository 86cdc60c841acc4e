package evidence

// role is the part that a name plays in a change. It says how much the name's
// uses and definitions are worth to a reviewer, and how to label them.
type role struct {
	uses, definitions      float64
	usesWhy, definitionWhy string // formats that take the name
	// declared marks a name that the changed file declares.
	declared bool
	// local marks a name that means nothing outside its file.
	local bool
	// urgent marks a name whose remaining uses may be broken.
	urgent bool
	// textual marks a name that other languages and settings files may spell too.
	textual bool
	// only, if set, is the one kind of use that counts.
	only marks
}

const (
	definesWhy     = "defines %s"
	alsoDefinesWhy = "also defines %s"
)

var (
	removedName     = &role{uses: 40, declared: true, urgent: true, usesWhy: "still uses %s, which the change removes"}
	removedTwin     = &role{uses: 20, definitions: 1, declared: true, urgent: true, usesWhy: "uses %s, one definition of which the change removes", definitionWhy: alsoDefinesWhy}
	removedFile     = &role{uses: 20, urgent: true, textual: true, usesWhy: "still names %s, which the change moves or deletes"}
	removedModule   = &role{uses: 20, urgent: true, only: isImport, usesWhy: "still imports %s, which the change moves or deletes"}
	movedModule     = &role{uses: 20, urgent: true, only: isImport, usesWhy: "still imports %s from where the change takes it away"}
	unexported      = &role{uses: 20, urgent: true, usesWhy: "uses %s, which the change drops from an export list"}
	resignedDefault = &role{uses: 15, urgent: true, only: isRenamed, usesWhy: "uses the default export of %s, whose declaration changed"}
	resigned        = &role{uses: 15, definitions: 8, declared: true, urgent: true, usesWhy: "uses %s, whose declaration changed", definitionWhy: "also defines %s, whose declaration the change alters"}
	newResult       = &role{uses: 4, definitions: 2, declared: true, usesWhy: "uses the changed %s", definitionWhy: alsoDefinesWhy}
	newBody         = &role{uses: 2.5, definitions: 2, declared: true, usesWhy: "uses the changed %s", definitionWhy: alsoDefinesWhy}
	addedName       = &role{uses: 2, definitions: 2, declared: true, usesWhy: "uses the added %s", definitionWhy: alsoDefinesWhy}
	caller          = &role{uses: 0.8, definitions: 0.4, declared: true, usesWhy: "uses %s, which calls the changed code", definitionWhy: alsoDefinesWhy}
	changedType     = &role{uses: 1.5, declared: true, only: isBase, usesWhy: "extends or implements %s"}
	baseType        = &role{definitions: 0.4, definitionWhy: "defines the base type %s"}
	called          = &role{uses: 0.7, definitions: 4.5, usesWhy: "also calls %s", definitionWhy: definesWhy}
	written         = &role{uses: 2.5, definitions: 2, usesWhy: "also reads or writes %s", definitionWhy: definesWhy}
	mentioned       = &role{uses: 1, definitions: 2, usesWhy: "also uses %s", definitionWhy: definesWhy}
	typeName        = &role{definitions: 2, definitionWhy: definesWhy}
	dropped         = &role{uses: 1, definitions: 1, usesWhy: "uses %s, as a removed line did", definitionWhy: "defines %s, which a removed line used"}
	literal         = &role{uses: 1.5, definitions: 1, textual: true, usesWhy: "also has the string %s", definitionWhy: definesWhy}
	sibling         = &role{uses: 1.5, textual: true, usesWhy: "handles %s, a sibling of what was added"}
	dataFile        = &role{uses: 2, textual: true, usesWhy: "names the changed file %s"}
	nearby          = &role{definitions: 0.8, definitionWhy: definesWhy}
	delegate        = &role{definitionWhy: "is called by %s"}
	variable        = &role{uses: 0.5, definitions: 0.5, local: true, usesWhy: "also uses %s", definitionWhy: definesWhy}
)

func (r *role) removes() bool { return r == removedName || r == removedTwin }

// form is the way in which other code must spell a name to mean the same thing.
type form uint8

const (
	anyForm    form = iota
	memberForm      // after a dot, or as a key
	freeForm        // bare, or after its module's name
)

// clue is a name or string worth looking up because of one hunk.
type clue struct {
	term        string
	role        *role
	scale       float64
	line        int     // where the hunk starts at the head
	qualifier   uint32  // nameKey of what the changed line reaches the name through
	distinctive bool    // the tree has one meaning for it at most
	clarity     float64 // falls from 1 as the tree gives the name more meanings
	form        form
	own         int  // the line of the changed declaration itself
	private     bool // not visible outside its file, or in Go its folder
}
