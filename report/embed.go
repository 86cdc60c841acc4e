package report

// ForJSON returns a copy that meets the published schema when it is encoded inside another document.
func (r *Report) ForJSON() *Report {
	copied := withoutNulls(*r)
	return &copied
}
