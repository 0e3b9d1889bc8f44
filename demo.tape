# Makes the picture in the README: `vhs demo.tape`, with whyplan on PATH.
Output docs/demo.gif

Require whyplan
Set Shell bash
Set FontSize 15
Set Width 1240
Set Height 560
Set LetterSpacing 0
Set LoopOffset 25%
Set Padding 12
Set Framerate 12
Set TypingSpeed 40ms

# A plan that destroys two disks.
Type "whyplan summary assets/demo/plan.tfplan" Enter
Sleep 3s
Type "whyplan demo" Enter
Sleep 3.5s

# Search, and follow the chain to the tag that started it.
Type@150ms "/attach" Enter
Sleep 3.5s
Type "w"
Sleep 3s
Type "b"
Sleep 1s

# Copy the fix.
Type "y"
Sleep 1s
Up@400ms 2
Sleep 2s
Enter
Sleep 1.5s
Type "q"
Sleep 4s
